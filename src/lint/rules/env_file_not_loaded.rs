use crate::base::prose;
use crate::lint::cure::{self, Start, env_file};
use crate::lint::{Rule, ServerContext, Sink};
use crate::model::Severity;
use crate::secrets;

pub const RULE: Rule = rule!("env-file-not-loaded").on_server(check).at_risk();

const NAMES_SHOWN: usize = 40;

fn check(cx: &ServerContext, out: &mut Sink) {
    let server = cx.server;
    let Some(file) = &server.env_file else { return };
    let surfaces = env_file::unloaded_on(cx);
    if surfaces.is_empty() || env_file::is_loaded_by_launch(cx, file) {
        return;
    }
    let in_env: foldhash::HashSet<_> = server.env.iter().map(|setting| setting.name.raw()).collect();
    // A stray line of a key can look like a name.
    let shown = |name: &String| if name.contains(char::is_lowercase) { secrets::masked(name) } else { name.clone() };
    let lacking: Option<Vec<_>> = env_file::names(cx, file).map(|names| {
        names.iter().filter(|name| !in_env.contains(name.as_str())).take(NAMES_SHOWN + 1).map(shown).collect()
    });
    let name = &server.name;
    let (severity, effect) = match lacking {
        Some(names) if names.is_empty() => return,
        Some(mut names) => {
            names.iter_mut().skip(NAMES_SHOWN).for_each(|last| "more".clone_into(last));
            (Severity::Warning, format!(", so `{name}` lacks {}", prose::list(names, NAMES_SHOWN + 1)))
        }
        None if server.env.is_empty() => {
            (Severity::Warning, format!(", and `{name}` gets its variables from nowhere else"))
        }
        None => (Severity::Note, format!("; check that `env` has all that `{name}` needs")),
    };
    let finding = out.report(severity, file, format!("{} does not load `envFile`{effect}", cx.client.who(surfaces)));
    finding.identity.rests_on_ignored_file = true;
    cure::prescribe(cx, Start::needed(cx), finding.label("read by the editor only").breaks(surfaces));
}
