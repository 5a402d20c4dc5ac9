use crate::lint::cure::{self, Start};
use crate::lint::{Depth, Finding, Rule, Safety, ServerContext, Sink};
use crate::model::{Field, Severity, Surfaces};
use crate::syntax::Text;
use crate::syntax::edit::Edit;
use crate::values::template::{self, Form};

pub const RULE: Rule = rule!("editor-only-variable").on_server(check).at_risk().depth(Depth::Advice);

struct Use {
    text: Text,
    form: Form,
    /// It opens the command or an argument, where `~` would be expanded.
    opens_word: bool,
}

fn check(cx: &ServerContext, out: &mut Sink) {
    let mut surfaces = Surfaces::empty();
    let mut uses = Vec::new();
    // Where these variables fail, `envFile` is not loaded anyway.
    for (field, value) in cx.server.values().filter(|(field, _)| !matches!(field, Field::EnvFile)) {
        for variable in template::variables(value.raw()).filter(|variable| variable.form.is_location()) {
            let literal_on = cx.client.literal_on(variable.form);
            if !literal_on.is_empty() && !literal_on.is_all() {
                surfaces |= literal_on;
                let opens_word = matches!(field, Field::Command | Field::Argument)
                    && variable.range.start == 0
                    && value.raw()[variable.range.end..].starts_with('/');
                uses.push(Use { text: value.slice(variable.range), form: variable.form, opens_word });
            }
        }
    }
    let Some(first) = uses.first() else { return };
    let message = |_| format!("{} leaves `{}` as literal text", cx.client.who(surfaces), first.text);
    // It is the documented spelling, so it fails only a team that asks for a surface that it breaks.
    let severity = if cx.project.targets.surfaces.intersects(surfaces) { Severity::Warning } else { Severity::Note };
    let Some(finding) = out.each(severity, uses.iter().map(|it| (&it.text, "")), message) else { return };
    finding.breaks(surfaces);
    if uses.iter().any(|it| it.form == Form::WorkspaceName) {
        finding.help("Write the project's name itself.");
    } else if uses.iter().all(|it| it.form != Form::Workspace) {
        respell(cx, finding, &uses);
    } else if cx.project.is_users() {
        finding.help("Write an absolute path, or move the server to the project's own file.");
    } else if severity == Severity::Note && cx.file.kind.spec.plugin.is_none() {
        finding.help("It works in the editor. For an entry that works everywhere, run `mcpolicy check --surface cli`.");
    } else {
        cure::prescribe(cx, Start::needed(cx), finding);
    }
    // A team that has not asked for the CLI keeps the entry that works for it.
    finding.fix.take_if(|_| severity == Severity::Note);
}

/// The home folder and the separator have spellings that work everywhere.
fn respell(cx: &ServerContext, finding: &mut Finding, uses: &[Use]) {
    let home = cx.client.reference("HOME").unwrap_or_default();
    let spelling = |it: &Use| match it.form {
        Form::Home if it.opens_word => "~",
        Form::Home => home.as_str(),
        _ => "/",
    };
    let on_windows = if spelling(&uses[0]) == home { " Windows sets no HOME, so export it there." } else { "" };
    finding
        .help(format!("Write `{}` for `{}`.{on_windows}", spelling(&uses[0]), uses[0].text))
        .fix(Safety::Unsafe, uses.iter().map(|it| Edit::new(it.text.span(), spelling(it))));
}
