"""Turn titles into the last part of an address."""

import re
import unicodedata


def slugify(title: str, separator: str = "-") -> dict[str, str]:
    plain = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode()
    return {"slug": separator.join(re.findall(r"[a-z0-9]+", plain.lower()))}


slugify_declaration = {
    "type": "function",
    "function": {
        "name": "slugify",
        "description": "Make a lower-case ASCII slug from a title.",
        "parameters": {
            "type": "object",
            "properties": {"title": {"type": "string"}, "separator": {"type": "string"}},
            "required": ["title"],
            "additionalProperties": False,
        },
    },
}
