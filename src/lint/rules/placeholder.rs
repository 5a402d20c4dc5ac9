use crate::base::prose;
use crate::lint::{Depth, Rule, ServerContext, Sink};
use crate::model::{Field, Severity};
use crate::secrets;
use crate::values::placeholder;

pub const RULE: Rule = rule!("placeholder").on_server(check).at_risk().depth(Depth::Unfinished);

fn check(cx: &ServerContext, out: &mut Sink) {
    let mut found = Vec::new();
    for (field, value) in cx.server.values() {
        let repeats_its_name = matches!(field, Field::Env(name) if *value == *name.raw() && name.raw().contains('_'));
        let range = if repeats_its_name { Some(0..value.raw().len()) } else { placeholder::find(value.raw()) };
        let Some(part) = range.map(|range| value.slice(range)) else { continue };
        let is_code = cx.server.launch().is_some_and(|launch| launch.is_code(value.span()));
        let is_syntax = is_code && part.raw().starts_with(['<', '{']);
        // A status may well be `TODO`.
        let is_ordinary_word =
            *value == *"TODO" && matches!(field, Field::Env(name) if !secrets::is_credential_name(name.raw()));
        if !is_syntax && !is_ordinary_word && !cx.file.document.reports_secret(part.span()) {
            found.push((field, part));
        }
    }
    let Some((first, _)) = found.first() else { return };
    let cannot_start = found.iter().any(|(field, _)| matches!(field, Field::Command | Field::Url));
    let variable = if let Field::Env(name) = first { name.to_string() } else { "NAME".to_owned() };
    let severity = if cannot_start { Severity::Error } else { Severity::Warning };
    let message = |count| format!("`{}` still has {}", cx.server.name, prose::count(count, "placeholder"));
    if let Some(finding) = out.each(severity, found.iter().map(|(_, part)| (part, "")), message) {
        let advice = cx.client.environment_advice(&variable);
        finding.help(format!(
            "Fill in each one, or delete those that are optional. For a secret or a personal path, {advice}."
        ));
    }
}
