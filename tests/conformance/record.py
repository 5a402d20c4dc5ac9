"""Runs the trials through the real clients, rewrites record/CLIENT.jsonl, and shows what changed.

The first line of a record names the client's version and files. Each other line is a trial and its result.
The exit status is 1 if a line changed.
"""

import argparse
import difflib
import json
import re
import sys
from collections.abc import Iterator, Sequence

from dialects import DIALECTS, Json, render
from drivers import CLIENTS
from entries import ENVIRONMENT, Entry, entries
from layouts import Layout, layouts
from sandbox import HERE, Handshake, Sandbox, isolate

# Starting a client costs far more than starting a canary, so entries share a file.
BATCH_SIZE = 32
# Entries that break a file come in runs, so halving a broken batch would mostly give two broken ones.
PARTS_OF_A_BROKEN_BATCH = 8
# Trials of each result, for each client.
SAMPLE_SIZES = {"loads": 16, "skipped": 16, "drops the file": 2, "stops the client": 2, "layout": 3}
HARMLESS = ("loads", "skipped")


def connect(client: str, files: dict[str, str | Json], cwd: str = "project") -> dict[str, Handshake]:
    with Sandbox({path: render(path, content) for path, content in files.items()}, cwd, ENVIRONMENT) as box:
        CLIENTS[client].run(box)
        return box.handshakes()


def look(handshake: Handshake, watch: str) -> object:
    field, _, name = watch.partition(".")
    value = getattr(handshake, field)
    return value.get(name) if name else value


def try_layout(client: str, layout: Layout) -> Json:
    seen = dict(sorted(connect(client, layout.files, layout.cwd).items()))
    saw = {name: [look(handshake, watch) for watch in layout.watch] for name, handshake in seen.items()}
    return {"connects": list(seen)} | layout.inputs() | ({"saw": saw} if layout.watch else {})


def try_entries(client: str, batch: Sequence[Entry]) -> Iterator[Json]:
    """Tries entries in one file. If that harms the correct entries beside them, tries them in smaller groups."""
    dialect = DIALECTS[client]
    servers = {"good": dialect.command("good")}
    for index, trial in enumerate(batch):
        own = re.sub(r"(canary-|\d/)s\b", rf"\1s{index}", json.dumps(trial.entry))
        servers[f"s{index}" if trial.name == "s" else trial.name] = json.loads(own)
    user = dialect.file(user=dialect.command("user"))
    seen = connect(client, {dialect.project: dialect.file(**servers), dialect.user: user})
    harm = "stops the client" if "user" not in seen else "drops the file" if "good" not in seen else None
    if harm and len(batch) > 1:
        for part in split(batch, max(1, len(batch) // PARTS_OF_A_BROKEN_BATCH)):
            yield from try_entries(client, part)
        return
    for index, trial in enumerate(batch):
        handshake = seen.get(f"s{index}")
        saw = {"saw": look(handshake, trial.watch)} if handshake and trial.watch else {}
        yield {"result": harm or ("loads" if handshake else "skipped")} | trial.inputs() | saw


def split(trials: Sequence[Entry], size: int) -> list[Sequence[Entry]]:
    return [trials[start : start + size] for start in range(0, len(trials), size)]


def key(row: Json) -> str:
    """What identifies a trial: its line without the result."""
    return json.dumps({name: value for name, value in row.items() if name not in ("result", "connects", "saw")})


def sample(trials: Sequence[Entry | Layout], known: dict[str, Json]) -> list[Entry | Layout]:
    """Evenly spaced trials of each recorded result, and every trial that has no record."""
    chosen = [trial for trial in trials if key(trial.inputs()) not in known]
    recorded = [(trial, row) for trial in trials if (row := known.get(key(trial.inputs())))]
    for result, size in SAMPLE_SIZES.items():
        alike = [trial for trial, row in recorded if row.get("result", "layout") == result]
        chosen += alike[:: max(1, len(alike) // size)][:size]
    return chosen


def try_all(client: str, trials: Sequence[Entry | Layout], known: dict[str, Json]) -> Iterator[Json]:
    # Without this, a client that cannot run here would be recorded as refusing everything.
    control = Entry(DIALECTS[client].command())
    if next(try_entries(client, [control]))["result"] != "loads":
        sys.exit(f"{client} did not load a correct entry, so nothing was recorded.")
    together = []
    for trial in trials:
        if isinstance(trial, Layout):
            yield try_layout(client, trial)
        elif known.get(key(trial.inputs()), {}).get("result", "loads") in HARMLESS:
            together.append(trial)
        else:
            yield from try_entries(client, [trial])
    for batch in split(together, BATCH_SIZE):
        yield from try_entries(client, batch)


def record(client: str, options: argparse.Namespace) -> bool:
    """Says whether the record changed."""
    path = HERE / "record" / f"{client}.jsonl"
    before = path.read_text().splitlines(keepends=True) if path.exists() else []
    known = {key(row): row for row in map(json.loads, before[1:])}
    trials: list[Entry | Layout] = [*layouts(client), *entries(client)]
    chosen = [trial for trial in trials if re.search(options.only, key(trial.inputs()))]
    if options.new:
        chosen = [trial for trial in chosen if key(trial.inputs()) not in known]
    elif options.sample:
        chosen = sample(chosen, known)
    version, dialect = CLIENTS[client].version(), DIALECTS[client]
    print(f"{client} {version}: {len(chosen)} of {len(trials)} trials", flush=True)
    known |= {key(row): row for row in try_all(client, chosen, known)}

    neighbours = {dialect.project: dialect.file(good=dialect.command("good"))}
    neighbours[dialect.user] = dialect.file(user=dialect.command("user"))
    rows = [{"client": client, "version": version, "files": neighbours, "environment": ENVIRONMENT}]
    rows += [row for trial in trials if (row := known.get(key(trial.inputs())))]
    after = [json.dumps(row) + "\n" for row in rows]
    path.write_text("".join(after))
    sys.stdout.writelines(difflib.unified_diff(before, after, f"recorded/{path.name}", f"now/{path.name}", n=0))
    return before != after


def main() -> None:
    parser = argparse.ArgumentParser(".ci/conformance", description=__doc__)
    parser.add_argument("--client", action="append", choices=CLIENTS, help="only this client; may be repeated")
    parser.add_argument("--only", default="", metavar="REGEX", help="only the trials whose input matches")
    parser.add_argument("--new", action="store_true", help="only the trials that have no record")
    parser.add_argument("--sample", action="store_true", help="those, and a few trials of each result")
    options = parser.parse_args()
    isolate()
    changed = [client for client in options.client or CLIENTS if record(client, options)]
    if changed:
        sys.exit(f"The record changed for {', '.join(changed)}. Run `cargo test`, and commit it with the model.")


if __name__ == "__main__":
    main()
