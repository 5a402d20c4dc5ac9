"""Trials of whole files: syntax, where a client looks, how it merges, and what turns a server off."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from dialects import DIALECTS, Dialect, Json, render
from web import URL


@dataclass(frozen=True)
class Layout:
    id: str
    files: dict[str, str | Json]
    cwd: str = "project"
    # What to record of each handshake, as for an entry.
    watch: tuple[str, ...] = ()

    def inputs(self) -> Json:
        moved = {} if self.cwd == "project" else {"cwd": self.cwd}
        return {"id": self.id, "files": self.files} | moved | ({"watch": list(self.watch)} if self.watch else {})


def serving(dialect: Dialect, *names: str) -> Json:
    return dialect.file(**{name: dialect.command(name) for name in names})


def syntax(d: Dialect) -> Iterator[Layout]:
    text = render(d.project, serving(d, "s"))
    texts = {"bom": "\ufeff" + text, "crlf": text.replace("\n", "\r\n") + "\r\n", "empty file": ""}
    if d.project.endswith(".toml"):
        texts |= {"name twice": text + text, "unclosed": text.rstrip()[:-1]}
    else:
        first, last = (json.dumps(d.command(name)) for name in ("first", "last"))
        texts |= {
            "comment": "// note\n" + text,
            "trailing comma": text[:-1] + ",}",
            "name twice": f'{{"{d.key}": {{"s": {first}, "s": {last}}}}}',
            "single quotes": text.replace('"', "'"),
            "unclosed": text[:-1],
        }
    contents: dict[str, str | Json] = {
        **texts,
        "bare map": {"s": d.command()},
        "servers in a list": {d.key: [d.command()]},
    }
    contents |= {f"under {key}": {key: {"s": d.command()}} for key in ("servers", "mcpServers") if key != d.key}
    for id, content in contents.items():
        yield Layout(id, {d.project: content, d.user: serving(d, "user")})


def places(d: Dialect) -> Iterator[Layout]:
    below, above = (d.project.replace("project/", folder) for folder in ("project/sub/", ""))
    yield Layout("from a subfolder", {d.project: serving(d, "s")}, "project/sub", ("cwd",))
    yield Layout("in a subfolder", {below: serving(d, "s")}, "project/sub", ("cwd",))
    yield Layout(
        "in a subfolder and at the root", {below: serving(d, "s"), d.project: serving(d, "root")}, "project/sub"
    )
    yield Layout("above the repository", {above: serving(d, "s")})
    script = {
        d.project: render(d.project, serving(d, "s")).replace("canary-s", "./canary-s"),
        "project/canary-s": "#!/bin/sh\nexec canary-s\n",
    }
    yield Layout("relative command", {**script})
    yield Layout("relative command from a subfolder", {**script}, "project/sub")
    others = {other.project: serving(other, client) for client, other in DIALECTS.items() if other != d}
    yield Layout(
        "the other clients' files", {**others, "project/.vscode/mcp.json": {"servers": {"v": {"command": "canary-v"}}}}
    )


def merging(d: Dialect) -> Iterator[Layout]:
    user = d.file(s=d.command("user", "user") | {d.env_key: {"X": "user"}}, good=d.command("good"))
    for id, entry in {
        "a command": d.command("project"),
        "a URL": d.url("project"),
        "arguments alone": {"args": ["project"]},
        "variables alone": {d.env_key: {"Y": "project"}},
        "enabled = false": {"enabled": False},
        "an invalid entry": d.command("project") | {"command": 1},
    }.items():
        yield Layout(
            f"{id} over the user's", {d.project: d.file(s=entry), d.user: user}, watch=("args", "env.X", "env.Y")
        )
    off = d.file(s=d.command("user") | {"enabled": False})
    yield Layout("a command over the user's, which is off", {d.project: serving(d, "s"), d.user: off})
    invalid = d.file(s=d.command() | {"command": 1}, user=d.command("user"))
    yield Layout("an invalid entry of the user's", {d.project: serving(d, "good"), d.user: invalid})


def env_files(d: Dialect) -> Iterator[Layout]:
    both = {"project/.env": "X=dotenv\nNODE_OPTIONS=--no-warnings\n", "project/own.env": "Y=own\n"}
    file = d.file(s=d.command() | {"envFile": "own.env"})
    yield Layout("env files", {d.project: file, **both}, watch=("env.X", "env.NODE_OPTIONS", "env.Y"))


def claude(d: Dialect) -> Iterator[Layout]:
    project = {d.project: serving(d, "s", "good"), d.user: serving(d, "user")}
    settings = "project/.claude/settings.json"
    off = {"disabledMcpjsonServers": ["s", "user"]}
    for path in (settings, "project/.claude/settings.local.json", "home/.claude/settings.json"):
        yield Layout(f"disabledMcpjsonServers in {path}", {**project, path: off})
    yield Layout(
        "deniedMcpServers", {**project, settings: {"deniedMcpServers": [{"serverName": n} for n in ("s", "user")]}}
    )
    yield Layout("allowedMcpServers", {**project, settings: {"allowedMcpServers": [{"serverName": "good"}]}})
    lists = {settings: "good", "home/.claude/settings.json": "user"}
    pooled = {path: {"allowedMcpServers": [{"serverName": name}]} for path, name in lists.items()}
    yield Layout("allowedMcpServers in two files", {**project, **pooled})
    mixed = d.file(a=d.command("a", "text"), b=d.command("b"), c=d.url("c"), d=d.url("d"))
    patterns = [{"serverCommand": ["canary-a", "text"]}, {"serverUrl": f"{URL}/c/*"}]
    for key in ("allowedMcpServers", "deniedMcpServers"):
        yield Layout(f"{key} by command and URL", {d.project: mixed, settings: {key: patterns}})
    for key in ("disabledMcpServers", "disabledMcpjsonServers"):
        for_project = serving(d, "user") | {"projects": {"@ROOT@/project": {key: ["s", "user"]}}}
        yield Layout(f"{key} for the project", {**project, d.user: for_project})
    text = json.dumps(off)
    for id, slip in {"comment": "// note\n" + text, "trailing comma": text[:-1] + ",}", "bom": "\ufeff" + text}.items():
        yield Layout(f"{id} in settings", {**project, settings: slip})
    yield Layout("comment in the user's file", {**project, d.user: "// note\n" + json.dumps(serving(d, "user"))})
    local = {"projects": {"@ROOT@/project": d.file(s=d.command("local")), "@ROOT@/other": serving(d, "other")}}
    yield Layout("servers for one project", {**project, d.user: local})
    unread = {settings: "a", "project/.claude/mcp.json": "b", "project/.claude/.mcp.json": "c", "home/.mcp.json": "d"}
    yield Layout("other places", {path: serving(d, name) for path, name in unread.items()})


def codex(d: Dialect) -> Iterator[Layout]:
    watch = ("env.X",)
    yield Layout(
        "the user's .codex/.env",
        {d.project: d.file(s=d.command() | {"env_vars": ["X"]}), "home/.codex/.env": "X=home\n"},
        watch=watch,
    )
    yield Layout(
        "the project's .codex/.env",
        {
            d.project: d.file(s=d.command() | {"env_vars": ["X"]}),
            "project/.codex/.env": "X=a\n",
            "project/.env": "X=b\n",
        },
        watch=watch,
    )
    yield Layout(
        "arguments alone over the root's",
        {d.project: serving(d, "s"), "project/sub/.codex/config.toml": d.file(s={"args": ["sub"]})},
        "project/sub",
        ("args",),
    )
    yield Layout(
        "a command over the user's arguments alone",
        {d.project: serving(d, "s"), d.user: d.file(s={"args": ["user"]})},
        watch=("args",),
    )


def copilot(d: Dialect) -> Iterator[Layout]:
    shared = "project/.mcp.json"
    yield Layout("both project files", {shared: serving(d, "shared"), d.project: serving(d, "s")})
    yield Layout("the user's mcp.json", {"home/.copilot/mcp.json": serving(d, "user")})
    yield Layout("an empty .mcp.json", {shared: d.file(), d.project: serving(d, "s")})
    yield Layout("a bare map in .mcp.json", {shared: {"s": d.command()}})
    yield Layout("servers in .mcp.json", {shared: {"servers": {"s": d.command()}}})
    yield Layout(
        "comment in the user's file", {d.project: serving(d, "s"), d.user: "// note\n" + json.dumps(serving(d, "user"))}
    )
    off = {"disabledMcpServers": ["s", "user"]}
    for path in ("home/.copilot/settings.json", "project/.github/copilot/settings.json"):
        yield Layout(
            f"disabledMcpServers in {path}", {d.project: serving(d, "s", "good"), d.user: serving(d, "user"), path: off}
        )


def cursor(d: Dialect) -> Iterator[Layout]:
    cloud = {"disableAllMcpServers": True}
    yield Layout("disableAllMcpServers", {d.project: serving(d, "s"), "project/.cursor/environment.json": cloud})


def gemini(d: Dialect) -> Iterator[Layout]:
    project, user = serving(d, "s", "good"), serving(d, "user")
    for id, mcp in {
        "excluded": {"excluded": ["s", "user"]},
        "allowed": {"allowed": ["good"]},
        "allowed, empty": {"allowed": []},
    }.items():
        yield Layout(f"mcp.{id}", {d.project: project | {"mcp": mcp}, d.user: user})
    yield Layout("the user's mcp.excluded", {d.project: project, d.user: user | {"mcp": {"excluded": ["s"]}}})
    lists = {
        d.project: project | {"mcp": {"allowed": ["s", "good"]}},
        d.user: user | {"mcp": {"allowed": ["good", "user"]}},
    }
    yield Layout("mcp.allowed in both files", {**lists})
    yield Layout("mcp.excluded in other case", {d.project: project | {"mcp": {"excluded": ["S"]}}})
    yield Layout(
        "enablement file", {d.project: project, "home/.gemini/mcp-server-enablement.json": {"s": {"enabled": False}}}
    )
    yield Layout("mcp.serverCommand", {d.project: {"mcp": {"serverCommand": "canary-s text"}}}, watch=("args",))
    order = ["project/.gemini/.env", "project/.env", ".env", "home/.gemini/.env", "home/.env"]
    for first in range(len(order)):
        found = {path: f"X={path}\n" for path in order[first:]}
        yield Layout(f"env files from {order[first]}", {d.project: serving(d, "s"), **found}, watch=("env.X",))
    ignoring = serving(d, "s") | {"advanced": {"ignoreLocalEnv": True}}
    yield Layout("ignoreLocalEnv", {d.project: ignoring, "project/.env": "X=dotenv\n"}, watch=("env.X",))
    yield Layout(
        "a variable from .env",
        {d.project: d.file(s=d.command("s", "${X}")), "project/.env": "X=dotenv\n"},
        watch=("args",),
    )


def opencode(d: Dialect) -> Iterator[Layout]:
    paths = (
        *("home/.config/opencode/config.json", d.user, "home/.config/opencode/opencode.jsonc"),
        *(d.project, "project/opencode.jsonc", "project/.opencode/opencode.json", "project/.opencode/opencode.jsonc"),
        *("home/.opencode/opencode.json", "home/.opencode/opencode.jsonc", "project/.opencode.json"),
    )
    yield Layout("every file", {path: serving(d, f"file{index}") for index, path in enumerate(paths)})
    for index in range(1, len(paths) - 1):
        pair = {paths[index - 1]: d.file(s=d.command("earlier")), paths[index]: d.file(s=d.command("later"))}
        yield Layout(f"{paths[index]} over {paths[index - 1]}", {**pair})
    yield Layout("under mcp.servers", {d.project: {"mcp": {"servers": {"s": d.command()}, "good": d.command("good")}}})
    yield Layout("a server named servers", {d.project: d.file(servers=d.command())})
    reading = {d.project: d.file(s=d.command("s", "{file:text}")), d.user: serving(d, "user")}
    yield Layout("a value from a file", {**reading, "project/text": "from-file\n"}, watch=("args",))
    yield Layout("a value from a missing file", {**reading})


OWN = {"claude": claude, "codex": codex, "copilot": copilot, "cursor": cursor, "gemini": gemini, "opencode": opencode}


def layouts(client: str) -> list[Layout]:
    groups = (syntax, places, merging, env_files, OWN[client])
    return [layout for group in groups for layout in group(DIALECTS[client])]
