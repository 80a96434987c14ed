#!/usr/bin/env python3
"""Find broken links in Markdown files."""

import argparse
import re
import sys
from pathlib import Path
from urllib.parse import unquote, urlsplit


def broken_links(page: Path) -> list[str]:
    targets = re.findall(r"\]\(([^)\s]+)\)", page.read_text(encoding="utf-8-sig"))
    local = [t for t in targets if not urlsplit(t).scheme]
    return [t for t in local if not (page.parent / unquote(urlsplit(t).path)).exists()]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="+", type=Path, help="the Markdown files to check")
    found = [f"{page}: {link}" for page in parser.parse_args().pages for link in broken_links(page)]
    print("\n".join(found) or "no broken links")
    return 3 if found else 0


if __name__ == "__main__":
    sys.exit(main())
