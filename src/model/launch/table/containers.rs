//! Docker and its look-alikes.

use crate::model::launch::launcher::Role::*;
use crate::model::launch::launcher::Variables::{Added, Dropped};
use crate::model::launch::launcher::{Family, Flags, Launcher, Target};

// https://docs.docker.com/reference/cli/docker/container/run/, with podman's additions
const DOCKER_RUN_FLAGS: Flags = &[
    (Switch, &["-i", "--rm", "--interactive", "-t", "--tty", "-d", "--detach", "--init", "-q", "--quiet", "-P"]),
    (Env, &["-e", "--env"]),
    (Mount, &["-v", "--volume", "--mount"]),
    (Switch, &["--read-only", "--privileged", "--publish-all", "--no-healthcheck", "--replace", "--sig-proxy"]),
    (Switch, &["--use-api-socket", "--oom-kill-disable", "--disable-content-trust"]),
    (EnvFile, &["--env-file"]),
    (Input, &["--label-file"]),
    (Redirect, &["--entrypoint", "--health-cmd", "--runtime", "--volumes-from", "--init-path", "--authfile"]),
    (Value, &["--name", "--network", "--net", "-p", "--publish", "--pull", "--platform", "-u", "--user", "-w"]),
    (Value, &["--workdir", "-l", "--label", "-m", "--memory", "--memory-swap", "--memory-reservation", "--cpus", "-c"]),
    (Value, &["--cpu-shares", "--cpuset-cpus", "--cpu-period", "--cpu-quota", "--add-host", "-h", "--hostname", "-a"]),
    (Value, &["--attach", "--cap-add", "--cap-drop", "--security-opt", "--device", "--dns", "--dns-search", "--gpus"]),
    (
        Value,
        &["--dns-option", "--expose", "--group-add", "--ipc", "--pid", "--pids-limit", "--uts", "--userns", "--ip"],
    ),
    (Value, &["--link", "--log-driver", "--log-opt", "--network-alias", "--restart", "--shm-size", "--stop-signal"]),
    (Value, &["--stop-timeout", "--sysctl", "--tmpfs", "--ulimit", "--cgroupns", "--cidfile", "--annotation", "--tz"]),
    (Value, &["--mac-address", "--domainname", "--isolation", "--storage-opt", "--volume-driver", "--pod", "--secret"]),
    (Value, &["--blkio-weight", "--blkio-weight-device", "--cgroup-parent", "--cpu-count", "--cpu-percent", "--ip6"]),
    (Value, &["--cpu-rt-period", "--cpu-rt-runtime", "--cpuset-mems", "--detach-keys", "--device-cgroup-rule"]),
    (Value, &["--device-read-bps", "--device-read-iops", "--device-write-bps", "--device-write-iops"]),
    (Value, &["--health-interval", "--health-retries", "--health-start-interval", "--health-start-period"]),
    (Value, &["--health-timeout", "--io-maxbandwidth", "--io-maxiops", "--kernel-memory", "--link-local-ip"]),
    (Value, &["--umask", "--memory-swappiness", "--oom-score-adj"]),
];
const DOCKER_FLAGS: Flags = &[
    (Switch, &["-D", "--debug", "--tls", "--tlsverify"]),
    (Value, &["-l", "--log-level", "--tlscacert", "--tlscert", "--tlskey"]),
    (Redirect, &["--config", "-c", "--context", "-H", "--host", "--connection", "--url", "--root"]),
];
const COMPOSE_FLAGS: Flags = &[(Input, &["-f", "--file", "--project-directory"]), (Value, &["--profile"])];
static DOCKER_RUN: Launcher =
    Launcher::new("docker run", Target::Image, &[DOCKER_RUN_FLAGS]).of(Family::DockerRun).variables(Dropped);
static DOCKER_EXEC: Launcher = Launcher::new("docker exec", Target::RemoteCommand(1), &[DOCKER_RUN_FLAGS])
    .of(Family::DockerExec)
    .variables(Dropped);
static COMPOSE_RUN: Launcher =
    Launcher::new("docker compose run", Target::RemoteCommand(1), &[&[(Switch, &["-T"])], DOCKER_RUN_FLAGS])
        .of(Family::Compose)
        .variables(Added);
static COMPOSE: Launcher = Launcher::new("docker compose", Target::Arguments, &[COMPOSE_FLAGS, DOCKER_RUN_FLAGS])
    .of(Family::Compose)
    .with(&[("run", &COMPOSE_RUN), ("exec", &COMPOSE_RUN)]);
pub static DOCKER: Launcher = Launcher::new("docker", Target::Arguments, &[DOCKER_FLAGS]).with(&[
    ("run", &DOCKER_RUN),
    ("exec", &DOCKER_EXEC),
    ("compose", &COMPOSE),
    ("container", &DOCKER),
]);
