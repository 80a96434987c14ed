"""Hosts a module of AgentPark tools: python3 -c SHIM MODULE FUNCTION.

It calls FUNCTION with the JSON object on stdin as keyword arguments. If FUNCTION
is empty, it lists the module's declarations. Stdout gets one object, either
{"result"} or {"code", "message"}; what the module prints goes to stderr.
"""

from __future__ import annotations

import sys

# The workspace comes first on the path, where a json.py of its own would break the imports below.
sys.path[:] = [folder for folder in sys.path if folder]

import importlib.util
import inspect
import json
import math
import os
import time
import traceback
from types import ModuleType
from typing import Any

DEFAULT_TIMEOUT_SECONDS = 5


class Refusal(Exception):
    """A failure with an error code of its own: Refusal(code, message)."""


def load(path: str) -> ModuleType:
    # AgentPark's modules import from the root of the workspace.
    sys.path += [os.getcwd(), os.path.dirname(path)]
    sys.dont_write_bytecode = True
    spec = importlib.util.spec_from_file_location("_plugin_tools", path)
    if spec is None or spec.loader is None:
        raise Refusal("invalid_manifest", "expected a Python module")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def declarations(module: ModuleType, startup_seconds: int) -> list[dict[str, Any]]:
    found = []
    for variable, value in sorted(vars(module).items()):
        if not variable.endswith("_declaration") or not isinstance(value, dict):
            continue
        declared = value["function"] if isinstance(value.get("function"), dict) else value
        name = declared.get("name")
        function = getattr(module, name, None) if isinstance(name, str) else None
        if not callable(function):
            raise Refusal("invalid_manifest", f"{variable}: name: expected a function of this module, found {name!r}")
        limit = float(getattr(function, "tool_timeout_seconds", DEFAULT_TIMEOUT_SECONDS) or 0)
        found.append(
            {
                "name": name,
                "description": declared.get("description"),
                "parameters": declared.get("parameters"),
                # The limit is the function's; a call here must also import the module.
                "timeout_ms": round(1000 * (limit + startup_seconds)) if 0 < limit < math.inf else 0,
            }
        )
    if not found:
        raise Refusal("invalid_manifest", "expected a dict whose name ends in _declaration, found none")
    return found


def call(function: Any, arguments: dict[str, Any]) -> Any:
    signature = inspect.signature(function)
    if "agent" in signature.parameters:
        arguments["agent"] = None  # the host's own object, which no caller may supply
    try:
        signature.bind(**arguments)
    except TypeError as error:
        raise Refusal("schema_validation", str(error)) from error
    result = function(**arguments)
    if inspect.iscoroutine(result):
        import asyncio  # slow to import, and seldom needed

        result = asyncio.run(result)
    # Most tools return their result already encoded.
    if isinstance(result, str) and result.lstrip().startswith(("{", "[")):
        try:
            return json.loads(result, parse_constant=str)
        except ValueError:
            pass
    return result


def main(path: str, name: str) -> None:
    channel = os.fdopen(os.dup(1), "w", encoding="ascii")
    os.dup2(2, 1)
    arguments = json.loads(sys.stdin.buffer.read()) if name else {}
    sys.argv = [path]
    try:
        began = time.monotonic()
        module = load(path)
        if name:
            result = call(getattr(module, name), arguments)
        else:
            result = declarations(module, math.ceil(time.monotonic() - began))
        reply = json.dumps({"result": result}, default=str, allow_nan=False)
    except Refusal as refusal:
        reply = json.dumps({"code": refusal.args[0], "message": refusal.args[1]})
    except Exception as error:
        traceback.print_exc()
        reply = json.dumps({"code": "tool_failed", "message": f"{type(error).__name__}: {error}"[:2000]})
    with channel:
        channel.write(reply)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2])
