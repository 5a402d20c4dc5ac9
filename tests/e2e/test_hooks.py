import re
from pathlib import Path

import pytest
from support import CONFIG, INSTALLER, POLICY, ROOT, Repo, allowing, documented, forget_build, run, servers


def install_pre_commit(team: Repo, config: str) -> None:
    cache = {"PRE_COMMIT_HOME": str(team.path.parent / "pre-commit")}
    team.env |= cache
    team.commit({".pre-commit-config.yaml": config})
    run("pre-commit", "install", "--install-hooks", cwd=team.path, env=INSTALLER | cache)


def remote_config(source: Repo, hook: str) -> str:
    config = documented("# .pre-commit-config.yaml\n").replace("id: mcpolicy", f"id: {hook}")
    return config.replace("GIT_URL", source.path.as_uri()).replace("COMMIT", source.head())


@pytest.fixture
def hooked(source: Repo, binary: Path, team: Repo) -> Repo:
    team.put_on_path(binary.parent)
    install_pre_commit(team, remote_config(source, "mcpolicy-system"))
    return team


def assert_guards_commits(team: Repo) -> None:
    said = team.refused({CONFIG: servers("docs", "rogue")})
    assert "server-not-allowed" in said
    assert "[[allow]]" in said, "a refusal says what to do"

    # The index counts, whichever way the working tree differs.
    team.write({CONFIG: servers("docs", "wiki")})
    assert "server-not-allowed" in team.run("git", "commit", "--message=Change", status=1)
    team.stage({CONFIG: servers("docs", "wiki")})
    team.write({CONFIG: servers("rogue")})
    team.git("commit", "--message=Change")
    assert "server-not-allowed" in team.run("git", "commit", "--all", "--message=Change", status=1)

    # A personal file never blocks, and a commit is judged by the policy that it stages.
    Repo(Path(team.env["HOME"])).write({CONFIG: servers("personal")})
    team.commit({CONFIG: servers("docs", "new"), POLICY: allowing("docs", "new")})

    # An old finding never blocks an unrelated commit.
    team.stage({CONFIG: servers("old")})
    team.git("commit", "--no-verify", "--message=Change")
    team.commit({"notes.txt": "Unrelated"})


def test_pre_commit_from_a_git_url(source: Repo, team: Repo) -> None:
    forget_build()
    install_pre_commit(team, remote_config(source, "mcpolicy"))
    assert_guards_commits(team)
    assert "server-not-allowed" in team.run("pre-commit", "run", "--all-files", status=1)


def test_pre_commit_with_an_installed_binary(hooked: Repo) -> None:
    assert "Passed" in hooked.run("pre-commit", "run", "--all-files")
    assert_guards_commits(hooked)
    assert "server-not-allowed" in hooked.run("pre-commit", "run", "--all-files", status=1)


def test_pre_commit_with_the_wheel(wheel: Path, team: Repo) -> None:
    install_pre_commit(team, documented("# .pre-commit-config.yaml, with a wheel").replace("WHEEL", str(wheel)))
    assert_guards_commits(team)


def test_pre_commit_runs_for_every_file_that_is_read(hooked: Repo) -> None:
    clients = "".join(path.read_text() for path in (ROOT / "src/clients").rglob("*.rs"))
    known = re.findall(r'project: Some\("([^"]+)"\)', clients)
    assert CONFIG in known
    others = [POLICY, ".mcpolicy.toml", "policy.toml", "mcpolicy.lock", ".cursor/rules/mcp.json"]
    unrelated = ["package.json", ".cursor/rules/style.mdc", ".vscode/launch.json", "mcp.md"]
    missed = []
    for name in [*known, *others, f"apps/web/{CONFIG}", *unrelated]:
        if not (hooked.path / name).exists():
            hooked.write({name: ""})
        if "Skipped" in hooked.run("pre-commit", "run", "--files", name):
            missed.append(name)
    assert missed == unrelated


@pytest.mark.parametrize(("link", "target"), [(".mcp.json", "shared/mcp.json"), ("app/.cursor", "../shared")])
def test_pre_commit_sees_links(hooked: Repo, link: str, target: str) -> None:
    (hooked.path / "app").mkdir()
    (hooked.path / link).symlink_to(target)
    hooked.git("add", link)
    assert "server-not-allowed" in hooked.refused({"shared/mcp.json": servers("rogue")})


def test_pre_commit_skips_deletions_as_documented(hooked: Repo) -> None:
    hooked.git("rm", POLICY)
    assert "Skipped" in hooked.git("commit", "--message=Change")


def test_pre_commit_in_a_linked_worktree(hooked: Repo, tmp_path: Path) -> None:
    hooked.git("worktree", "add", "--quiet", str(tmp_path / "linked"))
    assert_guards_commits(Repo(tmp_path / "linked", hooked.env))


@pytest.mark.parametrize("manager", ["git", "husky", "lefthook", "pre-commit"])
def test_one_liner(manager: str, source: Repo, binary: Path, team: Repo) -> None:
    team.put_on_path(binary.parent)
    if manager == "git":
        team.write({".git/hooks/pre-commit": documented("#!/bin/sh")})
        (team.path / ".git/hooks/pre-commit").chmod(0o755)
    elif manager == "husky":
        team.commit({".husky/pre-commit": documented("# .husky/pre-commit")})
        team.run("husky")
    elif manager == "lefthook":
        team.commit({"lefthook.yml": documented("# lefthook.yml")})
        team.run("lefthook", "install")
    else:
        options = "".join(f"        {line}\n" for line in documented("# under the hook's id").splitlines())
        install_pre_commit(team, remote_config(source, "mcpolicy-system").rstrip() + "\n" + options)
    assert_guards_commits(team)

    # With the old finding still there: a new server passes, and deleting its script does not.
    config = '{"servers": {"tool": {"command": "node", "args": ["${workspaceFolder}/tool.js"]}}}'
    policy = allowing("docs") + '[[allow]]\ncommand = "node */tool.js"\n'
    team.commit({".vscode/mcp.json": config, "tool.js": "", POLICY: policy})
    team.git("rm", "tool.js")
    assert "missing-path" in team.run("git", "commit", "--message=Change", status=1)
