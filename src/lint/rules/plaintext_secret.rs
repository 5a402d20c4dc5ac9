use crate::lint::{Category, FileContext, Rule, Sink};
use crate::model::Server;
use crate::secrets::{PASSWORD, Secret};
use crate::values::template;

pub const RULE: Rule = rule!("plaintext-secret").on_file(check).category(Category::Security(8.5));

fn check(cx: &FileContext, out: &mut Sink) {
    let secrets = &cx.file.document.secrets;
    if secrets.is_empty() {
        return;
    }
    let is_shared = cx.project.shares(cx.file);
    for secret in secrets.iter().filter(|secret| cx.file.concerns_mcp(secret.value.span())) {
        let server = cx.file.server_at(secret.value.span());
        let variable = variable_name(secret, server);
        let (kind, advice) = (secret.kind, cx.client.environment_advice(&variable));
        let finding = if is_shared {
            out.error(&secret.value, format!("{kind} is written in a file that git shares"))
                .help(format!("Rotate it: anyone with the repository or its history can read it. Then {advice}."))
        } else {
            out.note(&secret.value, format!("{kind} is stored here in plain text")).help(format!("Instead, {advice}."))
        };
        finding.about(variable).server = server.map(|server| server.name.to_string());
    }
}

/// The variable's own name, or one made from the server's and the flag's or header's.
fn variable_name(secret: &Secret, server: Option<&Server>) -> String {
    let given = secret.name.as_ref().filter(|name| !name.holds_secret()).map_or("", |name| name.raw());
    if template::is_name(given) && !given.contains(char::is_lowercase) {
        return given.to_owned();
    }
    let server = server.filter(|server| !server.name.holds_secret()).map_or("", |server| server.name.raw());
    let given = match given.to_lowercase().trim_start_matches(['x', '-']) {
        _ if secret.kind == PASSWORD => "password".to_owned(),
        "" | "authorization" | "bearer" | "args" | "url" | "command" => "token".to_owned(),
        _ => given.trim_start_matches("X-").to_owned(),
    };
    let words = [server, &given].into_iter().flat_map(|text| text.split(|c: char| !c.is_ascii_alphanumeric()));
    let name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_").to_uppercase();
    if template::is_name(&name) && name.len() <= 48 { name } else { "MCP_TOKEN".to_owned() }
}
