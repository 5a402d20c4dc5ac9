"""Gives `allowlist export` to the real clients, and sees the allowed servers load and the others refused.

.ci/conformance tests/conformance/export.py [CLIENT...]

MCPOLICY names a built binary. The clients read their admin's list from /etc, which gets a private overlay here.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from drivers import CLIENTS
from sandbox import HERE, Sandbox, isolate
from web import PORT, URL

Servers = dict[str, dict[str, Any]]

MCPOLICY = Path(os.environ.get("MCPOLICY", HERE.parent.parent / "target/debug/mcpolicy")).resolve()
TRIES = 3
# `npx -y @acme/docs@1.0.0` starts the canary `docs`. The sandbox makes the canaries that the last line names.
NPX = '#!/bin/sh\nname=${2#@acme/}\nexec "canary-${name%@*}" "$@"\n# canary-docs canary-db canary-old\n'
POLICY = f"""
[[allow]]
package = "npm:@acme/*"
version = "1"
forbid_args = ["--write"]

[[allow]]
command = "canary-plain"

[[allow]]
url = "{URL}/wiki/mcp"

[[allow]]
url = "http://*.team.localhost:{PORT}/*"

[[deny]]
package = "npm:@acme/old"
"""


def npx(*args: str) -> dict[str, Any]:
    return {"command": "npx", "args": ["-y", *args]}


ALLOWED: Servers = {
    "docs": npx("@acme/docs@1.0.0", "two words"),
    "db": npx("@acme/db@1.2.0"),
    "plain": {"command": "canary-plain", "args": []},
    "wiki": {"url": f"{URL}/wiki/mcp"},
    "team": {"url": f"http://a.team.localhost:{PORT}/team/mcp"},
}
REFUSED: Servers = {
    "old": npx("@acme/old@1.0.0"),
    "other": {"command": "canary-other", "args": []},
    "web": {"url": f"{URL}/web/mcp"},
}
# Under the allowed names, and written after the export.
IMPOSTORS: Servers = {
    "docs": npx("@acme/docs@2.0.0", "two words"),
    "db": npx("@acme/db@1.2.0", "--write"),
    "plain": {"command": "canary-plain", "args": ["more"]},
    "wiki": {"url": f"{URL}/wiki/mcp?other"},
    "team": {"url": f"{URL}/team/mcp?.team.localhost:{PORT}/"},
}
# A second repository's, so that one name has two meanings.
NEWER: Servers = {"db": npx("@acme/db@1.3.0")}


def mcp_json(servers: Servers) -> str:
    typed = {name: entry | {"type": "http" if "url" in entry else "stdio"} for name, entry in servers.items()}
    return json.dumps({"mcpServers": typed})


def config_toml(servers: Servers) -> str:
    tables = (
        f"[mcp_servers.{name}]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in entry.items())
        for name, entry in servers.items()
    )
    return "".join(tables)


@dataclass(frozen=True)
class Target:
    project_file: str
    admin_file: Path

    def project(self, servers: Servers, folder: str = "project") -> dict[str, str]:
        text = config_toml(servers) if self.project_file.endswith(".toml") else mcp_json(servers)
        return {f"{folder}/{self.project_file}": text}


TARGETS = {
    "claude": Target(".mcp.json", Path("/etc/claude-code/managed-settings.json")),
    "codex": Target(".codex/config.toml", Path("/etc/codex/requirements.toml")),
    "copilot": Target(".mcp.json", Path("/etc/github-copilot/managed-settings.json")),
    "gemini": Target(".gemini/settings.json", Path("/etc/gemini-cli/settings.json")),
}


def overlay_etc(scratch: str) -> None:
    """Only after `isolate`, so that no other process sees the mounts."""
    subprocess.run(["mount", "-t", "tmpfs", "none", scratch], check=True)
    for folder in ("upper", "work"):
        Path(scratch, folder).mkdir()
    options = f"lowerdir=/etc,upperdir={scratch}/upper,workdir={scratch}/work"
    subprocess.run(["mount", "-t", "overlay", "-o", options, "overlay", "/etc"], check=True)
    subprocess.run(["umount", "--lazy", scratch], check=True)


def export(client: str, policy: str) -> str:
    target = TARGETS[client]
    files = {"org.toml": policy} | target.project(ALLOWED | REFUSED) | target.project(NEWER, "second")
    with Sandbox(files) as box:
        return box.run([MCPOLICY, "allowlist", "export", "../org.toml", ".", "../second", "--to", client])


def loaded(client: str, servers: Servers) -> set[str]:
    """The servers that the client started as `servers` defines them. Gemini CLI starts the admin's in their place."""
    with Sandbox({"bin/npx": NPX} | TARGETS[client].project(servers)) as box:
        CLIENTS[client].run(box)
        return {
            name
            for name, seen in box.handshakes().items()
            if name in servers
            and seen.args == servers[name].get("args", [])
            and seen.query == servers[name].get("url", "").partition("?")[2]
        }


def holds(client: str, trial: str, servers: Servers, expected: Iterable[str]) -> bool:
    """Copilot CLI may end before a slow server has connected, so a missing one gets further tries."""
    seen: set[str] = set()
    for _ in range(TRIES):
        seen |= loaded(client, servers)
        if seen >= set(expected):
            break
    outcome = "ok" if seen == set(expected) else f"FAILED, expected {sorted(expected)}"
    print(f"{client} {CLIENTS[client].version()}, {trial}: loaded {sorted(seen)}: {outcome}")
    return seen == set(expected)


def trials(client: str) -> Iterator[bool]:
    admin_file, everything = TARGETS[client].admin_file, ALLOWED | REFUSED
    yield holds(client, "the refused, with no list", REFUSED, REFUSED)
    yield holds(client, "impostors, with no list", IMPOSTORS, IMPOSTORS)
    admin_file.parent.mkdir(exist_ok=True)
    admin_file.write_text(export(client, POLICY))
    yield holds(client, "with the export", everything, ALLOWED)
    yield holds(client, "impostors", IMPOSTORS, [])
    # Gemini CLI has one definition for each name, and no list that allows nothing.
    if client != "gemini":
        yield holds(client, "a second version", NEWER, NEWER)
        admin_file.write_text(export(client, '[[allow]]\npackage = "npm:unused"'))
        yield holds(client, "with an empty list", everything, [])
    admin_file.unlink()


def main() -> int:
    isolate()
    with tempfile.TemporaryDirectory() as scratch:
        overlay_etc(scratch)
    Path("/etc/hosts").write_text("127.0.0.1 localhost a.team.localhost\n")
    results = [result for client in sys.argv[1:] or TARGETS for result in trials(client)]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
