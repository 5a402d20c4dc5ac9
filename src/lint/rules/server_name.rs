use crate::analysis::Obstacle;
use crate::lint::{Rule, ServerContext, Sink};

pub const RULE: Rule = rule!("server-name").on_server(check).explains(&[Obstacle::RefusedName]).at_risk();

/// Room for a tool name such as `create_pull_request`.
const ROOM_FOR_TOOL: usize = 20;

fn check(cx: &ServerContext, out: &mut Sink) {
    let name = &cx.server.name;
    if let Some(why) = (cx.client.schema.refuses_name)(name.raw()) {
        out.error(name, format!("{} {why}, and does not load `{name}`", cx.client.name))
            .help("Rename the server, here and in any approval that names it.");
        return;
    }
    let Some(limit) = cx.client.name_limit.filter(|_| cx.server.transport.is_some()) else { return };
    let length = name.raw().chars().count();
    if length + ROOM_FOR_TOOL > limit {
        let room = (limit - 1).saturating_sub(length);
        out.warning(name, format!("this name leaves {room} characters for each tool's name")).help(format!(
            "Tools may be filtered out once the two names reach {limit} characters together. Use a short name."
        ));
    } else if name.is_empty() || name.raw().contains(':') || name.raw().trim() != name.raw() {
        out.warning(name, "no approval entry can spell this name")
            .help("Entries are split at the first colon and trimmed. Use a name without a colon or outer spaces.");
    }
}
