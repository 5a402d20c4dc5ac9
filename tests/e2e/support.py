"""Commands and sample repositories for the end-to-end tests. Run them with .ci/e2e."""

import json
import os
import subprocess
import textwrap
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
VERSION: str = tomllib.loads((ROOT / "Cargo.toml").read_text())["package"]["version"]
CONFIG = ".cursor/mcp.json"
POLICY = "mcpolicy.toml"

Env = dict[str, str]

# Installers need the real home folder, for their caches. A surrounding hook's or CI job's variables must not leak in.
INSTALLER: Env = {
    name: value for name, value in os.environ.items() if not name.startswith(("GIT_", "GITHUB_", "CI_", "RUNNER_"))
} | {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_AUTHOR_NAME": "Test",
    "GIT_AUTHOR_EMAIL": "test@example.com",
    "GIT_COMMITTER_NAME": "Test",
    "GIT_COMMITTER_EMAIL": "test@example.com",
    "NO_COLOR": "1",
}


def run(*command: str | Path, cwd: Path, env: Env = INSTALLER, status: int = 0) -> str:
    """Returns all that the command printed, once it has ended with `status`."""
    done = subprocess.run(
        command, cwd=cwd, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    assert done.returncode == status, f"{command} ended with {done.returncode}, not {status}:\n{done.stdout}"
    return done.stdout


def forget_build() -> None:
    """In a shared target folder, cargo takes any copy of the crate for the last one that it compiled."""
    run("cargo", "clean", "--quiet", "--release", "--package=mcpolicy", cwd=ROOT)


def servers(*names: str) -> str:
    return json.dumps({"mcpServers": {name: {"url": f"https://{name}.example.com/mcp"} for name in names}}, indent=2)


def allowing(*names: str) -> str:
    return "".join(f'[[allow]]\nurl = "https://{name}.example.com/mcp"\n' for name in names)


def documented(first_line: str) -> str:
    """The code block of docs/ci.md that starts with this line, so that what is tested is what people copy."""
    blocks = [block.partition("\n")[2] for block in (ROOT / "docs/ci.md").read_text().split("```")[1::2]]
    [block] = [block for block in map(textwrap.dedent, blocks) if block.startswith(first_line)]
    return block


class Repo:
    def __init__(self, path: Path, env: Env = INSTALLER) -> None:
        self.path = path
        self.env = dict(env)

    def run(self, *command: str | Path, status: int = 0) -> str:
        return run(*command, cwd=self.path, env=self.env, status=status)

    def git(self, *arguments: str) -> str:
        return self.run("git", *arguments).strip()

    def head(self) -> str:
        return self.git("rev-parse", "HEAD")

    def write(self, files: dict[str, str]) -> None:
        for name, text in files.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_text(text)

    def stage(self, files: dict[str, str]) -> None:
        self.write(files)
        self.git("add", "--", *files)

    def commit(self, files: dict[str, str]) -> str:
        self.stage(files)
        return self.git("commit", "--message=Change")

    def refused(self, files: dict[str, str]) -> str:
        """Asserts that a hook stops this commit, and returns what it said."""
        before = self.head()
        self.stage(files)
        said = self.run("git", "commit", "--message=Change", status=1)
        assert self.head() == before
        return said

    def put_on_path(self, folder: Path) -> None:
        self.env["PATH"] = f"{folder}{os.pathsep}{self.env['PATH']}"

    def shallow_clone(self, path: Path, branch: str) -> "Repo":
        self.git("clone", "--quiet", "--depth=1", f"--branch={branch}", self.path.as_uri(), str(path))
        return Repo(path, self.env)

    def propose(self, files: dict[str, str]) -> tuple[str, str]:
        """Commits to the branch `change`, and returns its base and its head."""
        base = self.head()
        self.git("switch", "--quiet", "--create", "change")
        self.commit(files)
        head = self.head()
        self.git("switch", "--quiet", "main")
        return base, head

    def trial_merge(self) -> None:
        """Makes the branch `merged`: what a forge checks out for a pull request."""
        self.git("switch", "--quiet", "--force-create", "merged", "main")
        self.git("merge", "--quiet", "--no-ff", "--no-edit", "change")
        self.git("switch", "--quiet", "main")
