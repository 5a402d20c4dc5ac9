import json
import shutil
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest
import yaml
from support import CONFIG, ROOT, VERSION, Repo, run, servers

PLATFORMS = json.loads((ROOT / "npm/mcpolicy/platforms.json").read_text())
HOST = run("rustc", "--print", "host-tuple", cwd=ROOT).strip()
[HOST_PACKAGE] = [platform["package"] for platform in PLATFORMS if platform["target"] == HOST]
NPM_INSTALL = ("npm", "install", "--offline", "--ignore-scripts", "--no-audit", "--no-fund")


def assert_checks(team: Repo, *program: str | Path) -> None:
    """All three exit statuses come through."""
    assert f"mcpolicy {VERSION}" in team.run(*program, "--version")
    team.run(*program, "check")
    team.write({CONFIG: servers("docs", "rogue")})
    assert "server-not-allowed" in team.run(*program, "check", status=1)
    assert "no such folder" in team.run(*program, "check", "no such folder", status=2)


@pytest.fixture(scope="module")
def release(source: Repo, binary: Path, wheel: Path, tmp_path_factory: pytest.TempPathFactory) -> Path:
    """What the release workflow makes. The other platforms' binaries are files that cannot run."""
    builds, out = tmp_path_factory.mktemp("builds"), tmp_path_factory.mktemp("release")
    for platform in PLATFORMS:
        folder = builds / platform["target"]
        folder.mkdir()
        # Written without the executable bit, as a CI artifact is.
        program = folder / ("mcpolicy.exe" if platform["os"] == "win32" else "mcpolicy")
        program.write_bytes(binary.read_bytes() if platform["target"] == HOST else b"#!/no/such/loader\n")
        shutil.copy(wheel, folder)
    source.run(".ci/bundle", builds, out)
    return out


def tarballs(release: Path, *names: str) -> list[Path]:
    return [release / f"{name}-{VERSION}.tgz" for name in names]


def test_cargo_from_a_git_url(binary: Path, team: Repo) -> None:
    assert_checks(team, binary)


def test_cargo_from_a_path(source: Repo, team: Repo, tmp_path: Path) -> None:
    source.run("cargo", "install", "--quiet", "--locked", "--path", ".", "--root", tmp_path)
    assert_checks(team, tmp_path / "bin/mcpolicy")


def test_wheel_by_pip(wheel: Path, team: Repo, tmp_path: Path) -> None:
    run(sys.executable, "-m", "venv", "venv", cwd=tmp_path)
    run("venv/bin/pip", "install", "--no-index", wheel, cwd=tmp_path)
    assert_checks(team, tmp_path / "venv/bin/mcpolicy")


def test_wheel_by_uvx(wheel: Path, team: Repo) -> None:
    team.env |= {"UV_OFFLINE": "1", "UV_PYTHON": sys.executable}
    assert_checks(team, "uvx", "--from", wheel, "mcpolicy")


def test_npm_globally(release: Path, team: Repo, tmp_path: Path) -> None:
    team.run(*NPM_INSTALL, "--global", "--prefix", tmp_path, *tarballs(release, "mcpolicy", HOST_PACKAGE))
    assert_checks(team, tmp_path / "bin/mcpolicy")


def test_npm_picks_this_platform(release: Path, team: Repo) -> None:
    names = [platform["package"] for platform in PLATFORMS]
    optional = {name: f"file:{tarball}" for name, tarball in zip(names, tarballs(release, *names), strict=True)}
    team.write({"package.json": json.dumps({"optionalDependencies": optional})})
    team.run(*NPM_INSTALL, *tarballs(release, "mcpolicy"))
    assert {path.name for path in team.path.glob("node_modules/mcpolicy*")} == {"mcpolicy", HOST_PACKAGE}
    assert_checks(team, "node_modules/.bin/mcpolicy")


def test_npm_without_the_binary(release: Path, team: Repo, tmp_path: Path) -> None:
    team.run(*NPM_INSTALL, "--global", "--prefix", tmp_path, *tarballs(release, "mcpolicy"))
    assert HOST_PACKAGE in team.run(tmp_path / "bin/mcpolicy", "check", status=2)


@pytest.mark.skipif(not HOST.endswith("linux-gnu"), reason="only Linux has two C libraries")
def test_npm_passes_over_the_wrong_c_library(release: Path, team: Repo) -> None:
    team.write({"package.json": "{}"})
    team.run(*NPM_INSTALL, "--force", *tarballs(release, "mcpolicy", HOST_PACKAGE, f"{HOST_PACKAGE}-musl"))
    # Swapped, so that the first choice is the one that cannot start.
    first, second = (team.path / f"node_modules/{HOST_PACKAGE}{libc}/mcpolicy" for libc in ("", "-musl"))
    working = first.read_bytes()
    first.write_bytes(second.read_bytes())
    assert "did not start" in team.run("node_modules/.bin/mcpolicy", "check", status=2)
    second.write_bytes(working)
    assert_checks(team, "node_modules/.bin/mcpolicy")


def test_npm_packages_have_no_scripts(release: Path) -> None:
    manifests = {}
    for path in release.glob("*.tgz"):
        with tarfile.open(path) as tarball:
            file = tarball.extractfile("package/package.json")
            assert file
            manifest = json.load(file)
        assert "scripts" not in manifest
        manifests[manifest["name"]] = manifest
    launcher = manifests.pop("mcpolicy")
    assert len(manifests) == len(PLATFORMS)
    assert launcher["optionalDependencies"] == dict.fromkeys(manifests, VERSION)


@pytest.mark.parametrize(
    ("arguments", "message"), [([], "usage"), (["vax=LICENSE"], "known target"), ([f"{HOST}=absent"], "not a file")]
)
def test_npm_assembly_refuses(arguments: list[str], message: str, tmp_path: Path) -> None:
    assert message in run("node", "npm/assemble.js", tmp_path, *arguments, cwd=ROOT, status=2)


def test_release_archives(release: Path, team: Repo, tmp_path: Path) -> None:
    verified = run("sha256sum", "--check", "SHA256SUMS", cwd=release).splitlines()
    assert len(verified) == len(list(release.iterdir())) - 1
    windows = f"mcpolicy-{VERSION}-x86_64-pc-windows-msvc"
    with zipfile.ZipFile(release / f"{windows}.zip") as archive:
        assert f"{windows}/mcpolicy.exe" in archive.namelist()
    name = f"mcpolicy-{VERSION}-{HOST}"
    run("tar", "-xzf", release / f"{name}.tar.gz", cwd=tmp_path)
    assert_checks(team, tmp_path / name / "mcpolicy")
    complete = """source completions/mcpolicy.bash
        COMP_WORDS=(mcpolicy check --sta) COMP_CWORD=2; _mcpolicy mcpolicy --sta check; echo "${COMPREPLY[@]}" """
    assert run("bash", "-c", complete, cwd=tmp_path / name) == "--staged\n"


def test_release_builds_every_npm_platform() -> None:
    workflow = yaml.safe_load((ROOT / ".github/workflows/release.yml").read_text())
    built = {entry["target"] for entry in workflow["jobs"]["build"]["strategy"]["matrix"]["include"]}
    assert built == {platform["target"] for platform in PLATFORMS}
