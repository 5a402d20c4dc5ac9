use crate::analysis::Obstacle;
use crate::lint::{Rule, ServerContext, Sink};
use crate::model::Reach;

pub const RULE: Rule = rule!("cloud-unreachable-url").on_server(check).explains(&[Obstacle::UnreachableHost]);

fn check(cx: &ServerContext, out: &mut Sink) {
    let surfaces = cx.client.surfaces_where(|runtime| !runtime.reaches_private_hosts);
    // Local servers are common and right, until a team says that it wants the cloud.
    let Some(remote) = cx.server.remote().filter(|_| cx.project.targets.surfaces.intersects(surfaces)) else { return };
    let place = match remote.endpoint.as_ref().map(|endpoint| endpoint.reach) {
        Some(Reach::Loopback) => "your own machine",
        Some(Reach::Private) => "a private network",
        _ => return,
    };
    out.warning(&remote.url, format!("a cloud agent cannot reach `{}`, which is on {place}", cx.server.name))
        .breaks(surfaces)
        .help("Its requests leave from Cursor's servers. Give it a public HTTPS address, or a `command` that runs in the agent's machine.");
}
