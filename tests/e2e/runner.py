"""Enough of GitHub's runner to run action.yml itself, so that its wiring is tested along with its scripts."""

import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import yaml
from support import Env, Repo


@dataclass
class Outcome:
    status: int
    log: str
    summary: str
    outputs: dict[str, str]


def run_action(action: Path, checkout: Repo, inputs: Env, github: Env, server: str) -> Outcome:
    """`github` holds the values of that context, by their dotted names."""
    definition = yaml.safe_load((action / "action.yml").read_text())
    assert inputs.keys() <= definition["inputs"].keys()
    context = {f"github.{name}": value for name, value in github.items()}

    def evaluate(match: re.Match[str]) -> str:
        names = [name.strip() for name in match[1].split("||")]
        assert all(re.fullmatch(r"[\w.-]+", name) for name in names), f"unsupported expression: {match[0]}"
        return next((context[name] for name in names if context.get(name)), "")

    def expand(text: str) -> str:
        return re.sub(r"\$\{\{(.*?)\}\}", evaluate, text)

    for name, details in definition["inputs"].items():
        context[f"inputs.{name}"] = inputs.get(name, expand(details["default"]))

    temp = Path(tempfile.mkdtemp(dir=checkout.path.parent))
    summary, output = temp / "summary", temp / "output"
    summary.touch()
    env = checkout.env | {
        "GITHUB_ACTION_PATH": str(action),
        "GITHUB_EVENT_NAME": github["event_name"],
        "GITHUB_SHA": github["sha"],
        "GITHUB_SERVER_URL": server,
        "GITHUB_STEP_SUMMARY": str(summary),
        "GITHUB_OUTPUT": str(output),
        "RUNNER_TEMP": str(temp),
    }
    status, log = 0, ""
    for step in definition["runs"]["steps"]:
        if status or ("if" in step and context[step["if"].removesuffix(" == ''")]):
            continue
        output.write_text("")
        done = subprocess.run(
            ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]],
            cwd=checkout.path,
            env=env | {name: expand(value) for name, value in step.get("env", {}).items()},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        status, log = done.returncode, log + done.stdout
        for line in output.read_text().splitlines():
            name, value = line.split("=", 1)
            context[f"steps.{step['id']}.outputs.{name}"] = value
    outputs = {name: expand(details["value"]) for name, details in definition["outputs"].items()}
    return Outcome(status, log, summary.read_text(), outputs)
