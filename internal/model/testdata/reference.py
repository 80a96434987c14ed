"""Embeds texts with ONNX Runtime and Hugging Face's tokenizer.

Usage: reference.py MODEL.onnx TOKENIZER.json MAX_TOKENS THREADS

Each line of stdin is a JSON list of texts. Each line of stdout answers one,
with their tokens, their vectors and the seconds that both took.
"""

import json
import sys
import time

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

BATCH = 16


def embed(
    session: onnxruntime.InferenceSession, tokens: list[list[int]]
) -> np.ndarray:
    """Returns mean-pooled unit vectors. Sorting by length keeps padding low."""
    order = sorted(range(len(tokens)), key=lambda i: len(tokens[i]))
    parts = []
    for start in range(0, len(order), BATCH):
        rows = [tokens[i] for i in order[start : start + BATCH]]
        ids = np.zeros((len(rows), len(rows[-1])), dtype=np.int64)
        mask = np.zeros_like(ids)
        for i, row in enumerate(rows):
            ids[i, : len(row)] = row
            mask[i, : len(row)] = 1
        feed = {"input_ids": ids, "attention_mask": mask, "token_type_ids": ids * 0}
        states = session.run(None, feed)[0]
        parts.append(np.einsum("btd,bt->bd", states, mask.astype(np.float32)))
    sums = np.concatenate(parts)[np.argsort(order)]
    return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True))


def main() -> None:
    model, vocabulary, max_tokens, threads = sys.argv[1:]
    tokenizer = Tokenizer.from_file(vocabulary)
    tokenizer.no_padding()
    tokenizer.enable_truncation(int(max_tokens))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = int(threads)
    session = onnxruntime.InferenceSession(model, options)
    for line in sys.stdin.buffer:
        texts = json.loads(line)
        start = time.perf_counter()
        tokens = [encoding.ids for encoding in tokenizer.encode_batch(texts)]
        vectors = embed(session, tokens)
        seconds = time.perf_counter() - start
        answer = {"tokens": tokens, "vectors": vectors.tolist(), "seconds": seconds}
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
