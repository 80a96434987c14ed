"""Count the empty cells and distinct values in each column of a CSV file."""

import csv
import json
import os
import sys
from pathlib import Path

path = Path(os.environ["AGENTPARK_NODE_DIRECTORY"], json.load(sys.stdin)["path"])
with path.open(newline="", encoding="utf-8-sig") as file:
    reader = csv.DictReader(file, restval="")
    rows: list[dict[str, str]] = list(reader)
    columns = reader.fieldnames or []
print(f"{len(rows)} rows")
for column in columns:
    cells = [row[column].strip() for row in rows]
    print(f"{column}: {cells.count('')} empty, {len(set(cells) - {''})} distinct")
