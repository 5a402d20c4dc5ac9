import base64
import json
import secrets
import subprocess
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from runner import Outcome, run_action
from support import CONFIG, POLICY, Env, Repo, allowing, servers

SELF_APPROVAL = {CONFIG: servers("docs", "rogue"), POLICY: allowing("docs", "rogue")}


@dataclass
class Job:
    action: Path
    binary: Path
    team: Repo
    server: str = "https://forge.example.com"

    def open_pull_request(self, files: dict[str, str]) -> None:
        self.base, head = self.team.propose(files)
        self.github = {
            "event_name": "pull_request",
            "event.pull_request.base.sha": self.base,
            "event.pull_request.head.sha": head,
        }
        self.check_out()

    def check_out(self, branch: str = "merged") -> None:
        self.team.trial_merge()
        self.checkout = self.team.shallow_clone(self.team.path.parent / f"checkout {secrets.token_hex(4)}", branch)
        self.github["sha"] = self.checkout.head()

    def run(self, status: int, inputs: Env | None = None) -> Outcome:
        inputs = {"binary": str(self.binary)} | (inputs or {})
        outcome = run_action(self.action, self.checkout, inputs, self.github, self.server)
        assert (outcome.status, outcome.outputs["exit-code"]) == (status, str(status)), outcome.log
        return outcome


@pytest.fixture
def job(source: Repo, binary: Path, team: Repo) -> Job:
    return Job(source.path, binary, team)


def test_a_branch_cannot_approve_its_own_server(job: Job) -> None:
    job.open_pull_request(SELF_APPROVAL)
    job.checkout.run(job.binary, "check")
    assert "git fetch" in job.checkout.run(job.binary, "check", "--since", job.base, status=2)

    outcome = job.run(1)
    assert f"::error file={CONFIG},line=7," in outcome.log
    assert "merge the policy change first" in outcome.log
    assert "server-not-allowed" in outcome.summary
    assert "| added | `rogue` |" in outcome.summary
    assert outcome.outputs["since"] == job.base

    # The event still names the old base, as it can on GitHub.
    job.team.commit({POLICY: SELF_APPROVAL[POLICY]})
    job.check_out()
    assert job.run(0).outputs["since"] == job.team.head()


def test_builds_itself_whatever_the_checkout_configures(job: Job) -> None:
    traps = {
        ".cargo/config.toml": '[build]\nrustc = "false"\n',
        "rust-toolchain.toml": '[toolchain]\npath = "/no/such/toolchain"\n',
    }
    job.open_pull_request(SELF_APPROVAL | traps)
    assert "server-not-allowed" in job.run(1, {"binary": ""}).log


def test_old_findings_pass_and_stay_in_sarif(job: Job) -> None:
    job.team.commit({CONFIG: servers("old")})
    job.open_pull_request({CONFIG: servers("old", "wiki")})
    outcome = job.run(0, {"sarif-file": "reports/mcp policy.sarif"})
    assert "::error" not in outcome.log
    [sarif] = json.loads((job.checkout.path / outcome.outputs["sarif-file"]).read_text())["runs"]
    assert [result["ruleId"] for result in sarif["results"]] == ["server-not-allowed"]
    job.run(1, {"since": "none"})


def test_sarif_is_not_written_through_a_link(job: Job, tmp_path: Path) -> None:
    job.open_pull_request(SELF_APPROVAL)
    (job.checkout.path / "out.sarif").symlink_to(tmp_path / "elsewhere")
    job.run(1, {"sarif-file": "out.sarif"})
    assert not (tmp_path / "elsewhere").exists()
    assert json.loads((job.checkout.path / "out.sarif").read_text())["version"] == "2.1.0"


@pytest.mark.parametrize(("event", "status"), [("merge_group", 1), ("push", 0)])
def test_other_events(job: Job, event: str, status: int) -> None:
    job.open_pull_request(SELF_APPROVAL)
    job.github = {"event_name": event, "sha": job.github["sha"]}
    if event == "merge_group":
        job.github["event.merge_group.base_sha"] = job.base
    job.run(status)


def test_a_checkout_of_the_head_commit(job: Job) -> None:
    job.open_pull_request(SELF_APPROVAL)
    job.check_out("change")
    assert job.run(1).outputs["since"] == job.base


def test_pull_request_target_does_not_pass_the_base_for_the_change(job: Job) -> None:
    job.open_pull_request(SELF_APPROVAL)
    job.github |= {"event_name": "pull_request_target", "sha": job.base}
    job.run(1)
    job.check_out("main")
    assert "not the pull request" in job.run(2).log


@pytest.mark.parametrize("since", ["main", "origin/main", "v1"])
def test_since_a_name(job: Job, since: str) -> None:
    job.team.git("tag", "--annotate", "--message=One", "v1")
    job.open_pull_request(SELF_APPROVAL)
    assert job.run(1, {"since": since}).outputs["since"] == job.base


def test_a_full_clone_stays_full(job: Job) -> None:
    job.open_pull_request(SELF_APPROVAL)
    job.checkout.git("fetch", "--quiet", "--unshallow")
    job.team.commit({"later.txt": ""})
    job.run(1, {"since": job.team.head()})
    assert job.checkout.git("rev-parse", "--is-shallow-repository") == "false"


def test_options_reach_the_program(job: Job) -> None:
    unpinned = '{"mcpServers": {"tool": {"command": "npx", "args": ["-y", "some-tool"]}}}'
    job.team.commit({"open.toml": "", "strict.toml": allowing("nothing")})
    job.open_pull_request({f"--fix/{CONFIG}": servers("wiki"), f"b $(c)/{CONFIG}": unpinned})
    job.run(0, {"paths": "--fix"})
    job.run(1, {"paths": "--fix", "org-policy": "strict.toml"})
    assert "file=b $(c)/" in job.run(1, {"paths": "--fix\r\n\n  b $(c)\n"}).log
    assert "unpinned-package" in job.run(1, {"policy": "open.toml", "fail-on": "note"}).log
    assert job.run(0, {"policy": "open.toml", "summary": "false"}).summary == ""
    outcome = job.run(0, {"working-directory": "--fix", "paths": ".", "sarif-file": "out.sarif"})
    assert (job.checkout.path / outcome.outputs["sarif-file"]).is_file()


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("fail-on", "error\n::warning::forged", "'fail-on'"),
        ("summary", "yes", "'summary'"),
        ("since", "", "'since'"),
        ("since", "--upload-pack=false", "'since'"),
        ("since", "main:refs/heads/other", "'since'"),
        ("since", "no-such-branch", "could not be fetched"),
        ("sarif-file", "a\nexit-code=0", "more than one line"),
        ("sarif-file", ".cursor", "could not be written"),
        ("working-directory", "absent", "'working-directory'"),
        ("binary", "no-such-program", "'binary'"),
        ("binary", "true", "no report"),
        ("policy", "absent.toml", "absent.toml"),
        ("paths", "absent", "no such file"),
    ],
)
def test_bad_inputs_are_status_2(job: Job, name: str, value: str, message: str) -> None:
    job.open_pull_request({"notes.txt": ""})
    log = job.run(2, {name: value}).log
    assert message in log
    assert "::error title=mcpolicy::" in log
    assert "forged" not in log


def test_an_invalid_new_policy_is_status_2(job: Job) -> None:
    job.open_pull_request({POLICY: "[[allow"})
    assert "Could not check" in job.run(2).summary


def test_a_long_summary_fits(job: Job) -> None:
    job.open_pull_request({CONFIG: servers(*(f"server-{number}" for number in range(6000)))})
    outcome = job.run(1)
    assert len(outcome.summary.encode()) < 2**20, "GitHub would refuse it"
    assert outcome.log.count("::error ") == 6000


@pytest.fixture
def private_remote(team: Repo) -> Iterator[tuple[str, str, str]]:
    """Serves `team` on loopback to requests with exactly one right header. Yields the URL, token and header."""
    token = secrets.token_hex(40)
    header = "Basic " + base64.b64encode(f"x-access-token:{token}".encode()).decode()

    class Handler(BaseHTTPRequestHandler):
        def answer(self, kind: str, *options: str) -> None:
            request = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if self.headers.get_all("Authorization") != [header]:
                self.send_error(403)
                return
            command = ["git", "upload-pack", "--stateless-rpc", *options, str(team.path)]
            reply = subprocess.check_output(command, input=request, env=team.env | {"GIT_PROTOCOL": "version=2"})
            self.send_response(200)
            self.send_header("Content-Type", f"application/x-git-upload-pack-{kind}")
            self.end_headers()
            self.wfile.write(reply)

        def do_GET(self) -> None:
            self.answer("advertisement", "--advertise-refs")

        def do_POST(self) -> None:
            self.answer("result")

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", token, header
        server.shutdown()


@pytest.mark.parametrize("persisted", [False, True])
def test_fetches_from_a_private_repository(job: Job, private_remote: tuple[str, str, str], persisted: bool) -> None:
    job.server, token, header = private_remote
    job.open_pull_request(SELF_APPROVAL)
    job.checkout.git("remote", "set-url", "origin", f"{job.server}/team")
    job.checkout.env["no_proxy"] = "127.0.0.1"
    if persisted:
        job.checkout.git("config", f"http.{job.server}/.extraheader", f"Authorization: {header}")
    else:
        assert "could not be fetched" in job.run(2).log
    before = (job.checkout.path / ".git/config").read_text()
    job.github["token"] = token
    log = job.run(1).log
    assert token not in log and header not in log
    assert (job.checkout.path / ".git/config").read_text() == before
