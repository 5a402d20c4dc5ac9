use crate::base::prose;
use crate::lint::{Rule, Safety, ServerContext, Sink};
use crate::model::{EnvFile, Field, Severity};
use crate::secrets;
use crate::syntax::edit;
use crate::values::template;

pub const RULE: Rule = rule!("env-file-not-loaded").on_server(check).at_risk();

const TWINS: [&str; 4] = ["", ".example", ".sample", ".template"];
const NAMES_SHOWN: usize = 40;

fn check(cx: &ServerContext, out: &mut Sink) {
    let (server, client) = (cx.server, cx.client);
    let surfaces = client.surfaces_where(|runtime| !runtime.loads_env_file);
    let Some(file) = server.env_file.as_ref().filter(|_| !surfaces.is_empty()) else { return };
    let names = TWINS.iter().find_map(|twin| match cx.project.env_file(&format!("{}{twin}", file.raw())) {
        EnvFile::Names(names) => Some(names),
        EnvFile::Absent | EnvFile::Unreadable => None,
    });
    let in_env: foldhash::HashSet<_> = server.env.iter().map(|setting| setting.name.raw()).collect();
    // A stray line of a key can look like a name.
    let shown = |name: &String| if name.contains(char::is_lowercase) { secrets::masked(name) } else { name.clone() };
    let lacking: Option<Vec<_>> = names.map(|names| {
        names.iter().filter(|name| !in_env.contains(name.as_str())).take(NAMES_SHOWN + 1).map(shown).collect()
    });
    let who = cx.client.who(surfaces);
    let (severity, message) = match &lacking {
        Some(names) if names.is_empty() => return,
        Some(names) => (
            Severity::Warning,
            format!(
                "{who} does not load `envFile`, so `{}` lacks {}",
                server.name,
                prose::list(
                    names.iter().enumerate().map(|(index, name)| if index < NAMES_SHOWN { name } else { "more" }),
                    NAMES_SHOWN + 1
                )
            ),
        ),
        None if server.env.is_empty() => (
            Severity::Warning,
            format!("{who} does not load `envFile`, and `{}` gets its variables from nowhere else", server.name),
        ),
        None => (
            Severity::Note,
            format!("{who} does not load `envFile`; check that `env` has all that `{}` needs", server.name),
        ),
    };
    let lacking = lacking.unwrap_or_default();
    let example = lacking.first().map_or("NAME", String::as_str);
    let reference = client.reference(example).unwrap_or_default();
    let is_referenced = |name: &String| {
        let mut values = server.values().filter(|(field, _)| matches!(field, Field::Argument));
        values.any(|(_, value)| template::variables(value.raw()).any(|variable| variable.name == name))
    };
    let fed = if lacking.iter().take(NAMES_SHOWN).any(is_referenced) {
        "the references in `args` either"
    } else {
        "such references"
    };
    let additions = lacking
        .iter()
        .filter(|name| template::is_name(name))
        .filter_map(|name| Some((name.clone(), client.reference(name)?)));
    let additions: Vec<_> = additions.collect();
    let edit = (1..=NAMES_SHOWN).contains(&additions.len()).then(|| edit::add_to_env(&server.entry, additions));
    let finding = out.report(severity, file, message);
    finding.identity.rests_on_ignored_file = true;
    finding
        .label("read by the editor only")
        .breaks(surfaces)
        .help(format!(
            "List each variable in `env`, as in `\"{example}\": \"{reference}\"`, and export it before starting: `envFile` does not feed {fed}."
        ))
        // Until the variables are exported, the editor would lose the values that the file gave it.
        .fix(Safety::Unsafe, edit.flatten());
}
