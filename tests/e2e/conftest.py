import os
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path

import pytest
from support import CONFIG, INSTALLER, POLICY, ROOT, Repo, allowing, forget_build, run, servers

CARGO_HOME = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
RUSTUP_HOME = Path(os.environ.get("RUSTUP_HOME", Path.home() / ".rustup"))


@pytest.fixture(scope="session")
def source(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Repo]:
    """The checkout as a repository of its own, uncommitted edits included."""
    copy = Repo(tmp_path_factory.mktemp(f"mcpolicy-{secrets.token_hex(4)}", numbered=False))
    listing = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT, env=dict(os.environ))
    for name in listing.split("\0"):
        if (ROOT / name).is_file():
            (copy.path / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy.path / name, follow_symlinks=False)
    copy.git("init", "--quiet", "--initial-branch=main")
    copy.git("add", "--force", ".")
    copy.git("commit", "--quiet", "--message=Snapshot")
    forget_build()
    yield copy
    # Cargo keeps a clone for each git URL, and this one never comes back.
    for clone in CARGO_HOME.glob(f"git/*/{copy.path.name}-*"):
        shutil.rmtree(clone)


@pytest.fixture(scope="session")
def binary(source: Repo, tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Installed by cargo from a git URL."""
    root = tmp_path_factory.mktemp("cargo")
    forget_build()
    run("cargo", "install", "--quiet", "--locked", "--git", source.path.as_uri(), "--root", root, cwd=root)
    return root / "bin/mcpolicy"


@pytest.fixture(scope="session")
def wheel(source: Repo, tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Built by way of the source distribution, which proves that it is complete."""
    out = tmp_path_factory.mktemp("wheel")
    forget_build()
    source.run("maturin", "build", "--release", "--sdist", "--out", out)
    [built] = out.glob("*.whl")
    return built


@pytest.fixture
def team(tmp_path: Path) -> Repo:
    """A team's repository that passes, on a machine with an empty home folder."""
    places = {"HOME": str(tmp_path / "home"), "CARGO_HOME": str(CARGO_HOME), "RUSTUP_HOME": str(RUSTUP_HOME)}
    repo = Repo(tmp_path / "the team", INSTALLER | places)
    (tmp_path / "home").mkdir()
    repo.path.mkdir()
    repo.git("init", "--quiet", "--initial-branch=main")
    repo.commit({POLICY: allowing("docs", "wiki"), CONFIG: servers("docs")})
    return repo
