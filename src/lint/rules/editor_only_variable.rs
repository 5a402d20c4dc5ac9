use crate::lint::{Depth, Rule, ServerContext, Sink};
use crate::model::{Field, Severity, Surfaces};
use crate::values::template;

pub const RULE: Rule = rule!("editor-only-variable").on_server(check).at_risk().depth(Depth::Advice);

fn check(cx: &ServerContext, out: &mut Sink) {
    let client = cx.client;
    let mut surfaces = Surfaces::empty();
    let mut found = Vec::new();
    // Where these variables fail, `envFile` is not loaded anyway.
    for (_, value) in cx.server.values().filter(|(field, _)| !matches!(field, Field::EnvFile)) {
        for variable in template::variables(value.raw()) {
            let literal_on = client.literal_on(variable.form);
            if variable.form.is_location() && !literal_on.is_empty() && !literal_on.is_all() {
                surfaces |= literal_on;
                found.push(value.slice(variable.range));
            }
        }
    }
    let Some(first) = found.first() else { return };
    let message = |_| format!("{} reportedly leaves `{first}` as literal text", cx.client.who(surfaces));
    let has_editor = cx.project.wants(Surfaces::EDITOR);
    let severity = if has_editor { Severity::Note } else { Severity::Warning };
    if let Some(finding) = out.each(severity, found.iter().map(|text| (text, "")), message) {
        let advice = cx.client.environment_advice(if *first == *"${userHome}" { "HOME" } else { "PROJECT_ROOT" });
        finding
            .breaks(if has_editor { surfaces } else { !Surfaces::EDITOR })
            .help(format!("To work outside the editor too, {advice}."));
    }
}
