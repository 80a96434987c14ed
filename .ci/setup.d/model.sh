# Sentence models, and the reference implementation that ours is compared with.
#   PLUGINS_TEST_MODEL      the default model's folder, to set PLUGINS_MODEL to
#   PLUGINS_TEST_REFERENCE  all-MiniLM-L6-v2 as safetensors and as ONNX, and a Python to run it

# model_pull [NAME] prints the folder of a model in the tools' cache.
model_pull() {
    go build -o "$CI_CACHE/models/plugins" ./cmd/plugins &&
        PLUGINS_MODEL='' XDG_CACHE_HOME=$CI_CACHE/models/cache "$CI_CACHE/models/plugins" model pull --json "$@" |
        python3 -c 'import json, sys; answer = json.load(sys.stdin); print(answer.get("path") or sys.exit(answer))'
}

# model_fetch ADDRESS SHA256 saves a file of the hub into the reference's folder.
model_fetch() {
    local file=$PLUGINS_TEST_REFERENCE/${1##*/}
    echo "$2  $file" | sha256sum --check --status 2>/dev/null && return
    curl -fsSL -o "$file" "${HF_ENDPOINT:-https://huggingface.co}/$1"
    echo "$2  $file" | sha256sum --check --quiet
}

apt_install curl qemu-user

PLUGINS_TEST_MODEL=$(model_pull)
PLUGINS_TEST_REFERENCE=$CI_CACHE/models/reference
export PLUGINS_TEST_MODEL PLUGINS_TEST_REFERENCE

mkdir -p "$PLUGINS_TEST_REFERENCE"
model_folder=$(model_pull sentence-transformers/all-MiniLM-L6-v2)
ln -sfn "$model_folder" "$PLUGINS_TEST_REFERENCE/model"
model_fetch Xenova/all-MiniLM-L6-v2/resolve/main/onnx/model.onnx \
    759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e
model_fetch sentence-transformers/all-MiniLM-L6-v2/resolve/main/tokenizer.json \
    be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037

[ -x "$PLUGINS_TEST_REFERENCE/venv/bin/pip" ] || python3 -m venv "$PLUGINS_TEST_REFERENCE/venv"
"$PLUGINS_TEST_REFERENCE/venv/bin/pip" install -q --disable-pip-version-check --no-deps \
    numpy==2.4.6 onnxruntime==1.32.0 tokenizers==0.22.1
