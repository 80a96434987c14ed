"""Print the glossary's entries that hold the term on stdin."""

import json
import os
import sys
from pathlib import Path

term: str = json.load(sys.stdin)["term"].strip().lower()
glossary: dict[str, str] = json.loads(Path(os.environ["PLUGIN_ROOT"], "data", "terms.json").read_bytes())
json.dump({"definitions": {word: text for word, text in glossary.items() if term in word}}, sys.stdout)
