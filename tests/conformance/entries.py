"""Trials of one entry, in a project's file beside a correct one, with another correct one in the user's file."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from dialects import DIALECTS, PATIENT, Dialect, Json
from web import URL

# What the client is started with, beside HOME, PATH and TMPDIR.
ENVIRONMENT = {
    "PLAIN": "plain-value",
    "EMPTY": "",
    "MY_API_TOKEN": "made-up",
    "DATABASE_URL": "made-up",
    "LANG": "C.UTF-8",
    "TZ": "UTC",
    "USER": "nobody",
}
TYPES = ("stdio", "local", "STDIO", "http", "HTTP", "streamable-http", "streamableHttp", "remote", "sse", "SSE", "")
NAMES = ("my server", "a.b", "a_b", "a__b", "@a/b", "a:b", "a+b", "é", "workspace", "computer-use", "n" * 70)
VARIABLES = (
    *("${PLAIN}", "$PLAIN", "%PLAIN%", "${env:PLAIN}", "{env:PLAIN}", "${MY_API_TOKEN}", "${UNSET}", "${UNSET:-other}"),
    *("${workspaceFolder}", "${userHome}", "${input:x}", "${CLAUDE_PROJECT_DIR}", "${CLAUDE_PROJECT_DIR:-.}", "~/x"),
)
ONE_OF_EACH_KIND: tuple[object, ...] = (None, True, PATIENT, "text", [], {})
NOT_TEXT: tuple[object, ...] = (None, True, PATIENT, ["text"], {})


@dataclass(frozen=True)
class Entry:
    entry: object
    name: str = "s"
    # What to record of the handshake: `args`, `cwd`, `query`, `env.NAME` or `headers.name`.
    watch: str | None = None

    def inputs(self) -> Json:
        named = {} if self.name == "s" else {"name": self.name}
        return named | {"entry": self.entry} | ({"watch": self.watch} if self.watch else {})


def mutations(good: object) -> Iterator[object]:
    """A correct value, a value of each other kind, and the slips that are nearest to it."""
    yield good
    yield from (other for other in ONE_OF_EACH_KIND if type(other) is not type(good))
    match good:
        case bool():
            yield from (not good, "true", "false", 0)
        case int():
            yield from (str(good), good + 0.5, -good)
        case str():
            yield from ("", [good])
        case list():
            yield from ([], *([item] for item in NOT_TEXT))
        case dict():
            yield from ({}, False, ["X=text"], *({"X": item} for item in NOT_TEXT))


def with_key(entry: Json, path: str, value: object) -> Json:
    key, _, rest = path.partition(".")
    return entry | {key: with_key({}, rest, value) if rest else value}


def mutated(dialect: Dialect) -> Iterator[object]:
    command, url = dialect.command(), dialect.url()
    for entry, own, foreign in (
        (command, {"command": command["command"]} | dialect.command_keys | dialect.common_keys, dialect.url_keys),
        (url, {"url": url["url"]} | dialect.url_keys, dialect.command_keys | dialect.common_keys),
    ):
        for key, good in own.items():
            yield from (with_key(entry, key, value) for value in mutations(good))
        for key, good in foreign.items():
            yield from (with_key(entry, key, value) for value in (good, "text" if good == PATIENT else PATIENT))


def shapes(dialect: Dialect) -> Iterator[object]:
    command, url = dialect.command(), dialect.url()
    untyped = ({"command": command["command"]}, {"url": url["url"]}, {"url": f"{URL}/s/sse"})
    yield from untyped
    yield from (entry | {"type": kind} for entry in untyped for kind in TYPES)
    yield from (entry | {"type": kind} for entry in untyped[:2] for kind in (None, True))
    yield from ({}, None, "text", [], True, {"enabled": False}, {"enabled": True}, {"disabled": True})
    for entry in (command, url):
        for key, value in ("note", "text"), ("disabled", True), ("enabled", False), ("autoApprove", ["one"]):
            yield entry | {key: value}
    yield from ({key: url["url"]} for key in ("httpUrl", "serverUrl"))
    yield from ({"type": "http", key: url["url"]} for key in ("httpUrl", "serverUrl"))
    yield from (url | {"url": text} for text in ("not a url", url["url"].removeprefix("http://"), f" {url['url']} "))
    yield from (command | {"command": words} for words in ("canary-s text", ["canary-s", "text"], " "))
    yield command | {"command": "canary-s text", "args": []}
    yield command | {"command": "canary-s text", "args": ["text"]}
    yield url | {"bearer_token": "text"}
    yield command | {"env_vars": [{"name": "PLAIN", "source": "local"}]}
    for mode in ("auto", "prompt", "writes", "always") if "default_tools_approval_mode" in dialect.common_keys else ():
        yield command | {"default_tools_approval_mode": mode}


def watched(dialect: Dialect) -> Iterator[Entry]:
    command, url = dialect.command(), dialect.url()
    for text in VARIABLES:
        yield Entry(dialect.command("s", text), watch="args")
        yield Entry(command | {dialect.env_key: {"X": text}}, watch="env.X")
        yield Entry(url | {dialect.headers_key: {"X": text}}, watch="headers.x")
    for text in VARIABLES[:5]:
        yield Entry(url | {"url": f"{url['url']}?{text}"}, watch="query")
    yield from (Entry(command, watch=f"env.{name}") for name in ENVIRONMENT)
    yield from (Entry(command | {key: {"X": "text"}}, watch="env.X") for key in ("env", "environment"))
    yield Entry(command | {dialect.env_key: {"NODE_OPTIONS": "--no-warnings"}}, watch="env.NODE_OPTIONS")
    yield Entry(command | {"env_vars": ["PLAIN"]}, watch="env.PLAIN")
    yield Entry(command | {"args": ["text"]}, watch="args")
    yield Entry(command | {"cwd": ".."}, watch="cwd")
    # With both a command and a URL, only the command has a folder.
    for kind in (None, "stdio", "local", "http", "remote"):
        both = {"command": command["command"], "url": url["url"]}
        yield Entry(both | ({"type": kind} if kind else {}), watch="cwd")


def has_null(value: object) -> bool:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return value is None or any(map(has_null, inner))


def entries(client: str) -> list[Entry]:
    dialect = DIALECTS[client]
    trials = [Entry(entry) for entry in (*shapes(dialect), *mutated(dialect))]
    trials += [Entry(dialect.command(), name) for name in NAMES]
    trials += watched(dialect)
    if dialect.project.endswith(".toml"):
        trials = [trial for trial in trials if not has_null(trial.entry)]
    return list({json.dumps(trial.inputs(), sort_keys=True): trial for trial in trials}.values())
