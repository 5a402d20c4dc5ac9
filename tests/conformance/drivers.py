"""How to make each client connect to its servers, with no account and no real model."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sandbox import HERE, NODE, TOOLS, Sandbox
from web import URL

MODULES = TOOLS / "clients/node_modules"
# The programs themselves: their npm wrappers need install scripts, or start Node.js for nothing.
CLAUDE = MODULES / "@anthropic-ai/claude-code-linux-x64/claude"
CODEX = MODULES / "@openai/codex-linux-x64/vendor/x86_64-unknown-linux-musl/bin/codex"
COPILOT = MODULES / "@github/copilot-linux-x64/copilot"
GEMINI = MODULES / "@google/gemini-cli/bundle/gemini.js"
OPENCODE = MODULES / "opencode-linux-x64/bin/opencode"


@dataclass(frozen=True)
class Client:
    package: str
    # Does what a user does by answering "trust this folder".
    trust: Callable[[Sandbox], None]
    connect: Callable[[Sandbox], str]

    def version(self) -> str:
        return str(json.loads((MODULES / self.package / "package.json").read_text())["version"])

    def run(self, box: Sandbox) -> str:
        """Trusts the project and connects to its servers. Gives what the client printed."""
        self.trust(box)
        return self.connect(box) + box.errors()


def add_settings(path: Path, settings: dict[str, Any]) -> None:
    """Adds to a JSON file. One that a trial has broken on purpose stays as it is."""

    def add(own: dict[str, Any], more: dict[str, Any]) -> None:
        for key, value in more.items():
            if isinstance(own.setdefault(key, value), dict) and own[key] is not value:
                add(own[key], value)

    try:
        own = json.loads(path.read_text()) if path.exists() else {}
    except ValueError:
        return
    add(own, settings)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(own))


def trust_claude(box: Sandbox) -> None:
    projects = {str(folder): {"hasTrustDialogAccepted": True} for folder in (box.project, box.cwd)}
    add_settings(box.home / ".claude.json", {"projects": projects})
    add_settings(box.home / ".claude/settings.json", {"enableAllProjectMcpServers": True})


def trust_codex(box: Sandbox) -> None:
    (box.home / ".codex").mkdir(exist_ok=True)
    with open(box.home / ".codex/config.toml", "a") as config:
        config.write(f'\n[projects."{box.project}"]\ntrust_level = "trusted"\n')


def trust_copilot(box: Sandbox) -> None:
    add_settings(box.home / ".copilot/config.json", {"trustedFolders": [str(box.project)]})


def trust_gemini(box: Sandbox) -> None:
    add_settings(box.home / ".gemini/trustedFolders.json", {str(box.project): "TRUST_FOLDER"})


def asks_no_trust(_: Sandbox) -> None:
    pass


def connect_claude(box: Sandbox) -> str:
    return box.run([CLAUDE, "mcp", "list"])


def connect_codex(box: Sandbox) -> str:
    """Opens a thread, which starts the servers, and waits for their status."""
    with box.spawn([CODEX, "app-server"]) as child:

        def request(method: str, params: object) -> Any:  # noqa: ANN401
            assert child.stdin and child.stdout
            print(json.dumps({"id": method, "method": method, "params": params}), file=child.stdin, flush=True)
            return next((reply for reply in map(json.loads, child.stdout) if reply.get("id") == method), {})

        reply = request("initialize", {"clientInfo": {"name": "conformance", "version": "1"}})
        if "result" in reply:
            reply = request("thread/start", {})
        if "result" in reply:
            reply = request("mcpServerStatus/list", {"threadId": reply["result"]["thread"]["id"]})
        return json.dumps(reply)


def connect_copilot(box: Sandbox) -> str:
    offline = {"COPILOT_OFFLINE": "true", "COPILOT_PROVIDER_BASE_URL": f"{URL}/v1", "COPILOT_MODEL": "none"}
    return box.run([COPILOT, "--silent", "--prompt", "hello"], offline)


def connect_cursor(box: Sandbox) -> str:
    backend = {"CURSOR_BACKEND_URL": URL, "CURSOR_WEBSITE_URL": URL}
    return box.run([NODE / "node", HERE / "cursor.js", MODULES.parent], backend)


def connect_gemini(box: Sandbox) -> str:
    """A session, because `gemini mcp list` connects in a way of its own."""
    settings = {"security": {"auth": {"useExternal": True}}, "privacy": {"usageStatisticsEnabled": False}}
    add_settings(box.home / ".gemini/settings.json", settings)
    offline = {"GOOGLE_GEMINI_BASE_URL": URL, "GEMINI_CLI_NO_RELAUNCH": "true"}
    return box.run([NODE / "node", GEMINI, "--model", "none", "--prompt", "hello"], offline)


def connect_opencode(box: Sandbox) -> str:
    return box.run([OPENCODE, "mcp", "list"], {"OPENCODE_DISABLE_MODELS_FETCH": "true"})


CLIENTS = {
    "claude": Client("@anthropic-ai/claude-code", trust_claude, connect_claude),
    "codex": Client("@openai/codex", trust_codex, connect_codex),
    "copilot": Client("@github/copilot", trust_copilot, connect_copilot),
    "cursor": Client("@cursor/sdk", asks_no_trust, connect_cursor),
    "gemini": Client("@google/gemini-cli", trust_gemini, connect_gemini),
    "opencode": Client("opencode-ai", asks_no_trust, connect_opencode),
}
