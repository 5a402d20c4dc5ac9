"""Proves the help: Cursor's SDK fails to run a server, and runs it once the entry is as mcpolicy advises.

tests/conformance/cures.sh target/debug/mcpolicy

The SDK stands for the CLI, and starts in a subfolder unless a trial says otherwise. Nothing here can stand for a cloud
agent, so the trials for SSE and `mcp-remote` show only that the advised entry connects.
"""

import json
import re
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from drivers import CLIENTS
from sandbox import TOOLS, Handshake, Sandbox, isolate
from web import URL

Entry = dict[str, Any]
MCP = "project/.cursor/mcp.json"
SUBFOLDER = "project/src/a folder"
FILES = {
    "project/.env": "FROM_FILE=file-value\n",
    "project/tools/server.js": (
        'require("child_process").spawnSync("canary-s", process.argv.slice(2), {stdio: "inherit"});'
    ),
    "project/tools/server.py": 'import os, sys\nos.execvp("canary-s", ["canary-s", *sys.argv[1:]])',
    "project/tools/serve": '#!/bin/sh\nexec canary-s "$@"',
    "home/own/serve": '#!/bin/sh\nexec canary-s "$@"',
    # There is no registry here, so `npx -y NAME@VERSION` runs the copy that is installed.
    "bin/npx": '#!/bin/sh\ncase $2 in dotenv-cli@*) shift 2; exec dotenv "$@";; esac\nexit 1',
}
PACKAGE = {"project/package.json": "{}"}
WITH_SCRIPT = {"project/package.json": '{"scripts": {"serve": "node tools/server.js"}}'}
PNPM_WORKSPACE = PACKAGE | {"project/pnpm-workspace.yaml": "packages: [src]", "project/src/package.json": "{}"}


def launch(*words: str, **keys: object) -> Entry:
    return {"command": words[0], "args": list(words[1:]), **keys}


@dataclass
class Trial:
    rule: str
    entry: Entry
    files: dict[str, str] = field(default_factory=dict)
    cwd: str = SUBFOLDER
    args: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)
    headers: dict[str, str] = field(default_factory=dict)
    fails_at_first: bool = True

    def is_met_by(self, seen: Handshake | None) -> bool:
        if seen is None:
            return False
        has_settings = self.env.items() <= seen.env.items() and self.headers.items() <= seen.headers.items()
        return seen.args == self.args and has_settings


FROM_FILE = {"FROM_FILE": "file-value"}
AT_ROOT = {"project/mcpolicy.toml": '[rules]\nrelative-path = "off"'}
# The canaries are on loopback, which is a fault of its own for the cloud.
ON_LOOPBACK = {"project/mcpolicy.toml": '[rules]\ncloud-unreachable-url = "off"'}
TRIALS = [
    Trial("relative-path", launch("node", "./tools/server.js")),
    Trial("relative-path", launch("node", "tools/server.js", "${env:EXPORTED}"), PACKAGE, args=["a b"]),
    Trial("relative-path", launch("node", "tools/server.js"), WITH_SCRIPT),
    Trial("relative-path", launch("node", "tools/server.js", "${env:EXPORTED}"), PNPM_WORKSPACE, args=["a b"]),
    Trial("relative-path", launch("python3", "tools/server.py", "it's", "${env:EXPORTED}"), args=["it's", "a b"]),
    Trial("relative-path", launch("./tools/serve", env={"A": "1"}), env={"A": "1"}),
    Trial("editor-only-variable", launch("node", "${workspaceFolder}/tools/server.js"), cwd="project"),
    Trial("editor-only-variable", launch("canary-s", cwd="${workspaceFolder}")),
    Trial("editor-only-variable", launch("${userHome}/own/serve")),
    Trial("machine-specific-path", launch("node", "/home/ada/shop/tools/server.js")),
    Trial("unexpanded-variable", launch("node", "${CLAUDE_PLUGIN_ROOT}/tools/server.js")),
    Trial("unexpanded-variable", launch("canary-s", "$EXPORTED"), args=["a b"]),
    Trial("env-file-not-loaded", launch("node", "tools/server.js", envFile=".env"), env=FROM_FILE),
    Trial("env-file-not-loaded", launch("node", "tools/server.js", envFile=".env"), PACKAGE, env=FROM_FILE),
    Trial("env-file-not-loaded", launch("node", "tools/server.js", envFile=".env"), AT_ROOT, "project", env=FROM_FILE),
    Trial("env-file-not-loaded", launch("uv", "run", "tools/server.py", envFile=".env"), env=FROM_FILE),
    Trial("env-file-not-loaded", launch("canary-s", "-e", envFile=".env"), args=["-e"], env=FROM_FILE),
    Trial("invalid-server", launch("canary-s", env={"PORT": 80}), env={"PORT": "80"}),
    Trial("invalid-server", {"type": "streamable-http", "url": f"{URL}/s/mcp"}),
    Trial("cloud-unsupported-transport", {"type": "sse", "url": f"{URL}/s/mcp"}),
    Trial(
        "cloud-unsupported-transport",
        launch("npx", "-y", "mcp-remote@0.1.38", f"{URL}/s/mcp", "--header", "X:${V}", env={"V": "${env:EXPORTED}"}),
        ON_LOOPBACK,
        headers={"x": "a b"},
        fails_at_first=False,
    ),
]

# The table in docs/cursor.md: whether each starts at the root, and in a subfolder.
LAUNCHES = [
    (launch("node", "${workspaceFolder}/tools/server.js"), False, False),
    (launch("node", "tools/server.js"), True, False),
    (launch("npm", "run", "--silent", "serve"), True, True),
    (launch("node", "--run", "serve"), True, True),
    (launch("git", "-c", "alias.mcp=!node tools/server.js", "mcp"), True, True),
    (launch("sh", "-c", 'cd "$(git rev-parse --show-toplevel)" && node tools/server.js'), True, True),
]


def sandbox(entry: Entry, files: dict[str, str], cwd: str) -> Sandbox:
    box = Sandbox(FILES | files | {MCP: json.dumps({"mcpServers": {"s": entry}})}, cwd, {"EXPORTED": "a b"})
    box.env["PATH"] += f":{TOOLS}/launchers-node/node_modules/.bin:{TOOLS}/launchers-python/bin"
    return box


def connect(box: Sandbox) -> Handshake | None:
    CLIENTS["cursor"].run(box)
    return box.handshakes().get("s")


def follow_the_help(box: Sandbox, mcpolicy: Path, rule: str) -> str:
    """Applies the fix. Where there is none, does what the help spells out."""
    check: list[str | Path] = [mcpolicy, "check", "--surface", "editor,cli"]
    if rule.startswith("cloud"):
        check[-1] = "editor,cli,cloud"
    findings = json.loads(box.run([*check, "--format", "json"]))["findings"]
    finding = next(finding for finding in findings if finding["rule"] == rule)
    advice: str = finding["help"]
    if finding.get("fix"):
        box.run([*check, "--fix", "--unsafe-fixes"])
        return advice
    script, members = (json.loads(f"{{{quoted}}}") for quoted in re.findall(r'`(".*?)`', advice)[:2])
    entry = json.loads((box.root / MCP).read_text())["mcpServers"]["s"] | members
    if "delete `envFile`" in advice:
        del entry["envFile"]
    box.write("project/package.json", json.dumps({"scripts": script}))
    box.write(MCP, json.dumps({"mcpServers": {"s": entry}}))
    return advice


def fault_in(trial: Trial, mcpolicy: Path) -> str | None:
    if trial.fails_at_first:
        with sandbox(trial.entry, trial.files, trial.cwd) as box:
            if trial.is_met_by(connect(box)):
                return "it works as it is"
    with sandbox(trial.entry, trial.files, trial.cwd) as box:
        advice = follow_the_help(box, mcpolicy, trial.rule)
        seen = connect(box)
        if not trial.is_met_by(seen):
            return f"after {advice!r} the file is {(box.root / MCP).read_text()}, and gives {seen}\n{box.errors()}"
        findings = json.loads(box.run([mcpolicy, "check", "--surface", "editor,cli", "--format", "json"]))["findings"]
        failing = [finding["rule"] for finding in findings if finding["severity"] != "note"]
        return f"it works, and still gives {failing}" if failing else None


def starts(entry: Entry, cwd: str) -> bool:
    with sandbox(entry, WITH_SCRIPT, cwd) as box:
        return connect(box) is not None


def main() -> None:
    isolate()
    mcpolicy = Path(sys.argv[1]).resolve()
    faults = [f"{it.rule} on {it.entry}: {fault}" for it in TRIALS if (fault := fault_in(it, mcpolicy))]
    for entry, *documented in LAUNCHES:
        seen = [starts(entry, "project"), starts(entry, SUBFOLDER)]
        if seen != documented:
            faults.append(f"{entry} starts at the root and in a subfolder: {seen}")
    print(*faults, f"{len(TRIALS)} cures and {len(LAUNCHES)} launches were tried, and {len(faults)} failed.", sep="\n")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
