import json
from pathlib import Path

import pytest
import yaml
from support import CONFIG, POLICY, ROOT, Repo, allowing, servers

JOB = yaml.safe_load((ROOT / "gitlab/mcpolicy.yml").read_text())["mcpolicy"]


def run_job(checkout: Repo, status: int) -> str:
    return checkout.run("sh", "-ec", "\n".join(JOB["script"]), status=status)


def reported(checkout: Repo) -> list[str]:
    report = checkout.path / JOB["artifacts"]["reports"]["codequality"]
    return [item["check_name"] for item in json.loads(report.read_text())]


def test_installs_itself_and_refuses_self_approval(source: Repo, team: Repo, tmp_path: Path) -> None:
    base, _ = team.propose({CONFIG: servers("rogue"), POLICY: allowing("rogue")})
    checkout = team.shallow_clone(tmp_path / "checkout", "change")
    checkout.env |= {"CI_MERGE_REQUEST_DIFF_BASE_SHA": base, "TMPDIR": str(tmp_path)}
    if checkout.run("sh", "-c", "command -v mcpolicy || true"):
        pytest.skip("the job would use the mcpolicy that is on PATH")
    assert "MCPOLICY_GIT" in run_job(checkout, 2)
    checkout.env |= {"MCPOLICY_GIT": source.path.as_uri(), "MCPOLICY_REV": source.head()}
    assert "server-not-allowed" in run_job(checkout, 1)


def test_old_findings_are_reported_and_pass(binary: Path, team: Repo, tmp_path: Path) -> None:
    team.put_on_path(binary.parent)
    base, _ = team.propose({"notes.txt": ""})
    team.commit({CONFIG: servers("old")})
    team.trial_merge()
    checkout = team.shallow_clone(tmp_path / "checkout", "merged")
    run_job(checkout, 1)
    checkout.env |= {"CI_MERGE_REQUEST_DIFF_BASE_SHA": base, "CI_MERGE_REQUEST_TARGET_BRANCH_SHA": team.head()}
    run_job(checkout, 0)
    assert reported(checkout) == ["server-not-allowed"]
    checkout.env["CI_MERGE_REQUEST_TARGET_BRANCH_SHA"] = "1" * 40
    run_job(checkout, 2)
