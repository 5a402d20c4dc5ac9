"""Where a real client runs: an empty environment, a scratch home, no credentials and no network but loopback.

isolate()
with Sandbox({"project/.mcp.json": '{"mcpServers": {"a": {"command": "canary-a"}}}'}) as box:
    CLIENTS["claude"].run(box)
    print(box.handshakes()["a"].cwd)
"""

import contextlib
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import web

HERE = Path(__file__).resolve().parent
TOOLS = (HERE.parent.parent / "target/tools").resolve()
NODE = TOOLS / "clients-node/bin"
TIME_LIMIT_SECONDS = 180
ISOLATED = "MCPOLICY_CONFORMANCE_ISOLATED"


def isolate() -> None:
    """Starts this script again in network and mount namespaces of its own. Call it first."""
    if ISOLATED not in os.environ:
        as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
        command = ["unshare", "--net", "--mount", *as_root, sys.executable, "-B", *sys.argv]
        os.execvpe("unshare", command, os.environ | {ISOLATED: "1"})
    require_loopback_only()
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    web.start()


def require_loopback_only() -> None:
    interfaces = [name for _, name in socket.if_nameindex()]
    if interfaces != ["lo"]:
        sys.exit(f"A client may run only where loopback is the one interface, and here there are {interfaces}.")


@dataclass
class Handshake:
    """What a canary saw of the client that connected to it. A command has no headers, and a URL has only those."""

    name: str
    args: list[str] = field(default_factory=list)
    cwd: str = ""
    env: dict[str, str] = field(default_factory=dict)
    headers: dict[str, str] = field(default_factory=dict)
    query: str = ""


class Sandbox:
    """A scratch folder with `home`, `project` (a Git repository) and `bin`, which is first on PATH.

    `files` are named from the scratch folder, and `@ROOT@` in them stands for it. Each `canary-NAME` that they
    mention is a command. The canaries at `web.URL/NAME/mcp` and `web.URL/NAME/sse` are always there.
    """

    def __init__(self, files: Mapping[str, str], cwd: str = "project", env: Mapping[str, str] | None = None) -> None:
        require_loopback_only()
        self.root = Path(tempfile.mkdtemp(prefix="conformance")).resolve()
        self.home, self.project, self.bin = self.root / "home", self.root / "project", self.root / "bin"
        self.cwd = self.root / cwd
        self.env = {"HOME": str(self.home), "TMPDIR": f"{self.root}/tmp", "PATH": f"{self.bin}:{NODE}:/usr/bin:/bin"}
        self.env |= env or {}
        # Copilot CLI unpacks itself into the cache, which is too slow to repeat for each trial.
        cache = TOOLS / "clients/cache"
        for folder in (self.home, self.project, self.bin, self.cwd, self.root / "tmp", cache):
            folder.mkdir(parents=True, exist_ok=True)
        (self.home / ".cache").symlink_to(cache)
        self.write("bin/canary", f"#!{os.path.realpath(sys.executable)} -SI\n{(HERE / 'canary.py').read_text()}")
        for path, text in files.items():
            self.write(path, text)
        subprocess.run(["git", "init", "--quiet"], cwd=self.project, env=self.env, check=True)
        web.handshakes.clear()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        shutil.rmtree(self.root, ignore_errors=True)

    def write(self, path: str, text: str) -> None:
        """A text that starts with `#!` becomes a program."""
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.replace("@ROOT@", str(self.root)).encode())
        file.chmod(0o755 if text.startswith("#!") else 0o644)
        for command in re.findall(r"canary-\w+", text):
            if not (self.bin / command).is_symlink():
                (self.bin / command).symlink_to("canary")

    @contextlib.contextmanager
    def spawn(
        self, command: Sequence[str | Path], env: Mapping[str, str] | None = None
    ) -> Iterator[subprocess.Popen[str]]:
        """Starts a command with pipes, in a process group that ends with the block. Its errors go to `errors()`."""
        with open(self.root / "errors", "a") as errors:
            child = subprocess.Popen(
                command,
                cwd=self.cwd,
                env=self.env | dict(env or {}),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                text=True,
                start_new_session=True,
            )
        overran = threading.Event()

        def end() -> None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)

        def give_up() -> None:
            overran.set()
            end()

        timer = threading.Timer(TIME_LIMIT_SECONDS, give_up)
        timer.start()
        try:
            yield child
        finally:
            timer.cancel()
            end()
            child.wait()
        # A client that hung has not shown that it skips a server.
        if overran.is_set():
            raise TimeoutError(f"{command[0]} ran for {TIME_LIMIT_SECONDS} seconds.\n{self.errors()}")

    def run(self, command: Sequence[str | Path], env: Mapping[str, str] | None = None) -> str:
        """Runs a command to its end, and gives its standard output."""
        with self.spawn(command, env) as child:
            return child.communicate()[0]

    def errors(self) -> str:
        return (self.root / "errors").read_text(errors="replace")

    def handshakes(self) -> dict[str, Handshake]:
        """The canaries that a client has connected to, by name. Paths in them start with `@ROOT@`."""
        log = self.bin / "handshakes.jsonl"
        lines = log.read_text().splitlines() if log.exists() else []
        lines += map(json.dumps, web.handshakes)
        seen = (Handshake(**json.loads(line.replace(str(self.root), "@ROOT@"))) for line in lines)
        return {handshake.name: handshake for handshake in seen}
