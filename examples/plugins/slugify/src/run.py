"""Reads {"title": ...} on stdin and prints {"slug": ...}."""

import json
import re
import sys
import unicodedata


def slug(title: str) -> str:
    plain = "".join(c for c in unicodedata.normalize("NFKD", title) if not unicodedata.combining(c))
    return "-".join(re.findall(r"[^\W_]+", plain.lower()))


print(json.dumps({"slug": slug(json.load(sys.stdin)["title"])}))
