"""Generates ranges and requests, and checks that a policy allows and denies what npm and pip say is in the range."""

# Only .ci/versions installs packaging.
# mypy: disable-error-code="import-not-found"

import itertools
import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from packaging.specifiers import SpecifierSet

CASES = 4000
# Each server is compared with each entry, so small policies are quicker.
BATCH = 200
# Few numbers, so that a request often falls on the edge of its range.
NUMBERS = range(3)
# Two more than a range can name, so that these stand for every release: `>2.2.2 <2.3` holds `2.2.3` and `2.2.4`.
RELEASES = [".".join(map(str, parts)) for parts in itertools.product(range(len(NUMBERS) + 2), repeat=3)]

NPM_PRERELEASES = ["-0", "-alpha", "-beta.2", "-beta.10", "-rc.1", "-postgres.1"]
PEP440_SUFFIXES = ["a1", "b2", "rc2", "rc10", ".post1", ".post3", ".dev1", "rc2.dev1", "-1", "-RC2"]

dice = random.Random(440)


class Case(NamedTuple):
    range: str
    request: str


class Verdict(NamedTuple):
    allowed: bool
    denied: bool


def numbers(count: int) -> str:
    return ".".join(str(dice.choice(NUMBERS)) for _ in range(count))


def sometimes(choices: list[str]) -> str:
    return dice.choice(["", "", dice.choice(choices)])


def npm_version() -> str:
    return numbers(3) + sometimes(NPM_PRERELEASES) + dice.choice([""] * 9 + ["+build.5"])


def npm_partial() -> str:
    return dice.choice([numbers(1), numbers(2), numbers(1) + ".x", numbers(2) + ".*", npm_version(), npm_version()])


def npm_comparator() -> str:
    operator = dice.choice(["", "=", "^", "^", "~", "~>", "<", "<=", ">", ">="])
    return operator + sometimes([" ", "v"]) + npm_partial()


def npm_range() -> str:
    def alternative() -> str:
        both = f"{npm_comparator()} {npm_comparator()}"
        return dice.choice([npm_comparator(), npm_comparator(), both, f"{npm_partial()} - {npm_partial()}"])

    return " || ".join(alternative() for _ in range(dice.choice([1, 1, 2])))


def npm_case() -> Case:
    request = dice.choice([npm_version(), npm_version(), sometimes(["^", "~", ">="]) + numbers(dice.randint(1, 3))])
    return Case(npm_range(), request)


def pep440_version(parts: int) -> str:
    return dice.choice([""] * 19 + ["1!"]) + numbers(parts) + sometimes(PEP440_SUFFIXES)


def pep440_specifier() -> str:
    ordered = dice.choice(["==", "!=", "<", "<=", ">", ">="]) + pep440_version(dice.randint(1, 4))
    prefix = dice.choice(["==", "!="]) + numbers(dice.randint(1, 3)) + ".*"
    return dice.choice([ordered, ordered, ordered, prefix, "~=" + pep440_version(dice.randint(2, 4))])


def pep440_case() -> Case:
    specifiers = [pep440_specifier() for _ in range(dice.choice([1, 1, 2]))]
    return Case(", ".join(specifiers), pep440_version(dice.randint(1, 4)))


def ask_npm(cases: list[Case]) -> list[Verdict]:
    question = json.dumps({"releases": RELEASES, "cases": cases})
    answer = subprocess.check_output(["node", Path(__file__).with_name("semver.js")], input=question, text=True)
    return [Verdict(*pair) for pair in json.loads(answer)]


def ask_packaging(cases: list[Case]) -> list[Verdict]:
    # pip installs a prerelease that is asked for by its exact version.
    answers = [SpecifierSet(case.range).contains(case.request, prereleases=True) for case in cases]
    return [Verdict(answer, answer) for answer in answers]


def ask_mcpolicy(binary: Path, registry: str, cases: list[Case]) -> list[Verdict]:
    launcher, joiner = {"npm": ("npx", "@"), "pypi": ("uvx", "==")}[registry]
    named = {f"p{index}": case for index, case in enumerate(cases)}
    servers = {name: {"command": launcher, "args": [name + joiner + case.request]} for name, case in named.items()}

    def reported(table: str, rule: str) -> set[str]:
        entries = [f'[[{table}]]\npackage = "{registry}:{name}"\nversion = "{c.range}"\n' for name, c in named.items()]
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, ".mcp.json").write_text(json.dumps({"mcpServers": servers}, indent=1))
            Path(folder, "mcpolicy.toml").write_text("".join(entries))
            run = subprocess.run([binary, "check", "--format", "json"], cwd=folder, capture_output=True, text=True)
        if run.returncode not in (0, 1):
            sys.exit(run.stderr)
        return {finding["server"] for finding in json.loads(run.stdout)["findings"] if finding["rule"] == rule}

    refused, denied = reported("allow", "server-not-allowed"), reported("deny", "server-denied")
    return [Verdict(name not in refused, name in denied) for name in named]


def main() -> int:
    binary = Path(sys.argv[1]).resolve()
    failed = False
    for registry, generate, ask in [("npm", npm_case, ask_npm), ("pypi", pep440_case, ask_packaging)]:
        cases = [generate() for _ in range(CASES)]
        expected = ask(cases)
        batches = [ask_mcpolicy(binary, registry, cases[start : start + BATCH]) for start in range(0, CASES, BATCH)]
        results = zip(cases, expected, itertools.chain(*batches), strict=True)
        differences = [f"{case}: expected {right}, got {got}" for case, right, got in results if right != got]
        allowed = sum(verdict.allowed for verdict in expected)
        print(*differences, f"{registry}: {len(differences)} of {CASES} cases differ ({allowed} are allowed)", sep="\n")
        failed = failed or bool(differences)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
