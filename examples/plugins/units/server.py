"""An MCP server with one tool, on the standard library alone."""

import json
import sys
from typing import Any

TOOL = {
    "name": "to_celsius",
    "description": "Turn an oven temperature in Fahrenheit into Celsius.",
    "inputSchema": {"type": "object", "properties": {"fahrenheit": {"type": "number"}}, "required": ["fahrenheit"]},
    "annotations": {"readOnlyHint": True, "openWorldHint": False},
}


def answer(method: str, params: dict[str, Any]) -> dict[str, Any]:
    if method == "initialize":
        about = {"name": "oven", "version": "1.0.0"}
        return {"result": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": about}}
    if method == "ping":
        return {"result": {}}
    if method == "tools/list":
        return {"result": {"tools": [TOOL]}}
    if method == "tools/call":
        celsius = round((params["arguments"]["fahrenheit"] - 32) * 5 / 9)
        return {"result": {"content": [{"type": "text", "text": f"{celsius} C"}]}}
    return {"error": {"code": -32601, "message": "method not found"}}


for line in sys.stdin:
    request = json.loads(line)
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer(request["method"], request.get("params", {}))}), flush=True)
