"""Where each client keeps its servers, and how it spells a correct one."""

import json
from dataclasses import dataclass, field
from typing import Any

from web import URL

Json = dict[str, Any]


@dataclass(frozen=True)
class Dialect:
    project: str
    user: str
    key: str = "mcpServers"
    env_key: str = "env"
    headers_key: str = "headers"
    remote_type: str | None = "http"
    command_is_list: bool = False
    # A correct value of each optional key. A dot leads into an object.
    command_keys: Json = field(default_factory=dict)
    url_keys: Json = field(default_factory=dict)
    common_keys: Json = field(default_factory=dict)

    def command(self, name: str = "s", *args: object) -> Json:
        if self.command_is_list:
            return {"type": "local", "command": [f"canary-{name}", *args]}
        return {"command": f"canary-{name}"} | ({"args": list(args)} if args else {})

    def url(self, name: str = "s", path: str = "mcp") -> Json:
        return ({"type": self.remote_type} if self.remote_type else {}) | {"url": f"{URL}/{name}/{path}"}

    def file(self, **entries: object) -> Json:
        return {self.key: entries}


def render(path: str, content: str | Json) -> str:
    """A file's text. An object is written as JSON, or as TOML if the file's name says so."""
    if isinstance(content, str):
        return content
    if path.endswith(".toml"):
        return "".join(f"{json.dumps(key)} = {inline_toml(value)}\n" for key, value in content.items())
    return json.dumps(content)


def inline_toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {inline_toml(inner)}" for key, inner in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(inline_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


# Long enough for a canary to start, whether the client counts seconds or milliseconds.
PATIENT = 60000
MAP = {"X": "text"}

DIALECTS = {
    "claude": Dialect(
        "project/.mcp.json",
        "home/.claude.json",
        command_keys={"args": ["text"], "env": MAP},
        url_keys={
            "headers": MAP,
            "headersHelper": "echo {}",
            "oauth": {"clientId": "text"},
            "oauth.clientId": "text",
            "oauth.callbackPort": 8080,
            "oauth.scopes": "text",
        },
        common_keys={"timeout": PATIENT, "alwaysLoad": True},
    ),
    "codex": Dialect(
        "project/.codex/config.toml",
        "home/.codex/config.toml",
        key="mcp_servers",
        headers_key="http_headers",
        remote_type=None,
        command_keys={"args": ["text"], "env": MAP, "env_vars": ["PLAIN"], "cwd": "."},
        url_keys={
            "http_headers": MAP,
            "env_http_headers": {"X": "PLAIN"},
            "http_headers_helper": "echo {}",
            "bearer_token_env_var": "PLAIN",
            "oauth": {"client_id": "text"},
            "oauth.client_id": "text",
            "oauth_resource": "text",
        },
        common_keys={
            "enabled": True,
            "required": False,
            "enabled_tools": ["one"],
            "disabled_tools": ["one"],
            "scopes": ["text"],
            "tools": {"one": {"approval_mode": "approve"}},
            "tools.one.approval_mode": "approve",
            "default_tools_approval_mode": "approve",
            "startup_timeout_sec": PATIENT,
            "startup_timeout_ms": PATIENT,
            "tool_timeout_sec": PATIENT,
            "supports_parallel_tool_calls": True,
            "name": "text",
        },
    ),
    "copilot": Dialect(
        "project/.github/mcp.json",
        "home/.copilot/mcp-config.json",
        command_keys={"args": ["text"], "env": MAP, "cwd": "."},
        url_keys={"headers": MAP, "oauthClientId": "text"},
        common_keys={"tools": ["*"], "timeout": PATIENT, "disabled": False},
    ),
    "cursor": Dialect(
        "project/.cursor/mcp.json",
        "home/.cursor/mcp.json",
        remote_type=None,
        command_keys={"args": ["text"], "env": MAP, "envFile": ".env", "cwd": ".", "startupTimeoutSec": PATIENT},
        url_keys={
            "headers": MAP,
            "auth": {"CLIENT_ID": "text"},
            "auth.CLIENT_ID": "text",
            "tls": {},
            "placement": "client",
        },
        common_keys={"enabledTools": ["one"]},
    ),
    "gemini": Dialect(
        "project/.gemini/settings.json",
        "home/.gemini/settings.json",
        command_keys={"args": ["text"], "env": MAP, "cwd": "."},
        url_keys={"headers": MAP, "oauth": {"enabled": False}},
        common_keys={
            "timeout": PATIENT,
            "trust": True,
            "description": "text",
            "includeTools": ["one"],
            "excludeTools": ["one"],
        },
    ),
    "opencode": Dialect(
        "project/opencode.json",
        "home/.config/opencode/opencode.json",
        key="mcp",
        env_key="environment",
        remote_type="remote",
        command_is_list=True,
        command_keys={"environment": MAP, "cwd": "."},
        url_keys={"headers": MAP, "oauth": {"clientId": "text"}, "oauth.clientId": "text"},
        common_keys={"enabled": True, "disabled": False, "timeout": PATIENT},
    ),
}
