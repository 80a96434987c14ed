#!/usr/bin/env python3
"""Convert a CSV table to JSON, one object for each row."""

import argparse
import csv
import json
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path, help="a CSV file whose first row names the columns")
    with parser.parse_args().table.open(newline="", encoding="utf-8-sig") as file:
        print(json.dumps(list(csv.DictReader(file)), indent=2, ensure_ascii=False))


if __name__ == "__main__":
    main()
