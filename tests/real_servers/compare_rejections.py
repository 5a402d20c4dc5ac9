"""Compares the probe with the official TypeScript client, on generated handshakes and tool lists.

Usage: compare_rejections.py MCPOLICY MOCK_SERVER [COUNT]

Each server gives sound answers with one part replaced or left out. The probe must give an error for exactly those
that the client rejects.
"""

import copy
import json
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Place = tuple[str | int, ...]

ICONS = [{"src": "a.png", "mimeType": "image/png", "sizes": ["48x48"], "theme": "dark"}]
META = {"progressToken": 1, "io.modelcontextprotocol/related-task": {"taskId": "a"}}
HANDSHAKE = {
    "protocolVersion": "2025-11-25",
    "serverInfo": {"name": "a", "version": "1", "title": "A", "description": "A", "websiteUrl": "a", "icons": ICONS},
    "capabilities": {
        "tools": {"listChanged": True},
        "logging": {},
        "completions": {},
        "experimental": {"a": {}},
        "extensions": {"a": {}},
        "tasks": {"list": {}, "cancel": {}, "requests": {"tools": {"call": {}}}},
    },
    "instructions": "Search first.",
    "_meta": META,
}
OUTPUT = {
    "type": "object",
    "properties": {
        "name": {"type": "string", "pattern": "^[a-z\\-]+$", "minLength": 1, "format": "email", "nullable": True},
        "rows": {"type": "array", "items": {"$ref": "#/$defs/row"}, "uniqueItems": True},
        "kind": {"anyOf": [{"enum": ["a"]}, {"type": "number", "exclusiveMinimum": 0}]},
    },
    "required": ["name"],
    "additionalProperties": False,
    "$defs": {"row": {"type": "object", "properties": {"id": {"type": "integer"}}, "required": ["id"]}},
}
TOOL = {
    "name": "search",
    "title": "Search",
    "description": "Searches.",
    "icons": ICONS,
    "inputSchema": {"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]},
    "outputSchema": OUTPUT,
    "annotations": {"title": "Search", "readOnlyHint": True},
    "execution": {"taskSupport": "optional"},
    "_meta": {},
}
SOUND = {"initialize": {"result": HANDSHAKE}, "tools/list": {"result": {"tools": [TOOL], "_meta": META}}}

ABSENT = object()
WRONG = [ABSENT, None, True, 5, "word", [], ["word"], {}]
PATTERNS = ["(?P<a>b)", "(?<a>b)", "(?i)a", "a\\Z", "\\_", "\\d+\\.\\d", "[(]", "(a", "a]", "[\\-]", "\\-", "*a"]
ADDED: list[tuple[Place, object]] = [
    (("initialize", "error"), None),
    (("tools/list", "error"), None),
    (("tools/list", "took"), 5),
    (("tools/list", "result", "nextCursor"), None),
    (("tools/list", "result", "nextCursor"), 5),
    (("tools/list", "result", "tools", 0, "outputSchema", "id"), "a"),
    (("tools/list", "result", "tools", 0, "outputSchema", "$defs", "unused"), {"type": "word"}),
    *((("tools/list", "result", "tools", 0, "outputSchema", "properties", "name", "pattern"), it) for it in PATTERNS),
]


def places(value: object, path: Place = ()) -> Iterator[Place]:
    members = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, inner in members:
        yield (*path, key)
        yield from places(inner, (*path, key))


def altered(place: Place, value: object) -> object:
    # Through JSON, so that two places never share one list.
    answers: Any = json.loads(json.dumps(SOUND))
    parent = answers
    for key in place[:-1]:
        parent = parent[key]
    if value is ABSENT:
        del parent[place[-1]]
    else:
        parent[place[-1]] = copy.deepcopy(value)
    return answers


def main() -> int:
    mcpolicy, mock = (str(Path(argument).resolve()) for argument in sys.argv[1:3])
    every = [(place, value) for place in places(SOUND) if len(place) > 2 for value in WRONG]
    count = min(int(sys.argv[3]), len(every)) if len(sys.argv) > 3 else len(every)
    changes = ADDED + random.Random(0).sample(every, count)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for index, change in enumerate(changes):
            (folder / f"{index}.json").write_text(json.dumps({"answers": altered(*change)}))
        entries = {str(index): {"command": mock, "args": [f"{index}.json"]} for index in range(len(changes))}
        (folder / ".mcp.json").write_text(json.dumps({"mcpServers": entries}))

        def run(*command: str) -> bytes:
            return subprocess.run(command, cwd=folder, capture_output=True, check=False).stdout

        rejected = set(json.loads(run("node", str(Path(__file__).resolve().with_name("sdk_client.js")))))
        report = json.loads(run(mcpolicy, "probe", "--client=claude", "--yes", "--user-files=ignore", "--format=json"))
    failed = {finding["server"] for finding in report["findings"] if finding["severity"] == "error"}
    for server in sorted(rejected ^ failed, key=int):
        place, value = changes[int(server)]
        who = "the client" if server in rejected else "the probe"
        print(f"only {who} rejects {'.'.join(map(str, place))} = {'nothing' if value is ABSENT else json.dumps(value)}")
    print(
        f"{len(changes)} servers: the client rejects {len(rejected)}, and the probe differs on {len(rejected ^ failed)}"
    )
    return int(rejected != failed or not rejected)


if __name__ == "__main__":
    sys.exit(main())
