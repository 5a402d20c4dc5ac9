use crate::lint::{Rule, ServerContext, Sink};
use crate::model::catalog::{self, Fact, Row, Term};
use crate::model::flow::{Arrival, Flow};
use crate::model::launch::Family;
use crate::model::{Package, Severity, Surfaces};
use crate::secrets;
use crate::syntax::Text;
use crate::values::path;

pub const RULE: Rule = rule!("incomplete-server").on_server(check).for_any_client().at_risk();

/// The words in the keys by which one client or another gets a credential, apart from its plain headers.
const CREDENTIAL_KEY_WORDS: [&str; 4] = ["token", "auth", "helper", "env_http"];

/// A well-known server as one entry uses it.
struct Use<'c> {
    cx: &'c ServerContext<'c>,
    at: Text,
    arguments: &'c [Text],
}

fn check(cx: &ServerContext, out: &mut Sink) {
    let launch = cx.server.launch();
    // In a script, the commands before the last are only preparation.
    let is_served =
        |package: &Package| launch.and_then(|it| it.steps.last()).is_some_and(|last| last.concerns(package));
    for (package, arguments) in launch.iter().flat_map(|launch| launch.running()).filter(|(it, _)| is_served(it)) {
        let used = Use { cx, at: package.written_name.clone(), arguments };
        catalog::about_package(package).for_each(|row| used.check(row, out));
    }
    if let Some((url, endpoint)) = cx.server.destination() {
        let used = Use { cx, at: url, arguments: launch.map_or(&[], |launch| &launch.args) };
        catalog::about_endpoint(&endpoint).for_each(|row| used.check(row, out));
    }
}

impl Use<'_> {
    fn check(&self, row: &Row, out: &mut Sink) {
        let applies = row.fact == Fact::Needs && row.when.is_none_or(|term| self.has(term));
        if !applies || row.alternatives().any(|term| self.has(term)) {
            return;
        }
        let Some(usual) = row.alternatives().next() else { return };
        let (severity, surfaces) = match usual {
            Term::Variable { name, .. } => match self.without_variable(row, name) {
                Some(verdict) => verdict,
                None => return,
            },
            _ => (Severity::Warning, Surfaces::all()),
        };
        let (lack, cure) = self.describe(usual);
        let advice = row.advice.map(|advice| format!(" {advice}")).unwrap_or_default();
        // A client that is not modelled may sign in by itself, and so may the hosted apps that run a plugin.
        let spec = self.cx.file.kind.spec;
        let may_be_signed_in = (spec.plugin.is_some() || !spec.is_modelled) && self.cx.server.remote().is_some();
        let (severity, needs) =
            if row.confirmed && !may_be_signed_in { (severity, "needs") } else { (Severity::Note, "may need") };
        out.report(severity, &self.at, format!("`{}` {needs} {lack}", self.cx.server.name))
            .about(&lack)
            .breaks(surfaces)
            .help(format!("{cure}{advice} See {}", row.source));
    }

    fn has(&self, term: Term) -> bool {
        let server = self.cx.server;
        let mut words = self.arguments.iter().flat_map(|word| word.raw().split(' '));
        match term {
            Term::Variable { name, value } => match self.arrival(name) {
                Arrival::Given(given) => {
                    value.is_none_or(|value| given.is_some_and(|it| catalog::matches(value, it.raw())))
                }
                _ => false,
            },
            Term::Argument(wanted) => words.chain(self.script_name()).any(|word| {
                catalog::matches(wanted, word)
                    || word.split_once('=').is_some_and(|(name, _)| catalog::matches(wanted, name))
            }),
            Term::Operand(_) => words.any(|word| !word.is_empty() && !word.starts_with('-')),
            Term::Header(name) => {
                let is_it = |word: &str| word.split(':').next().is_some_and(|word| word.eq_ignore_ascii_case(name));
                server.headers.iter().any(|header| is_it(header.name.raw()))
                    || words.any(is_it)
                    || self.has_other_credential()
            }
            Term::OauthClient => !server.oauth.is_empty() || words.any(|word| word.contains("oauth")),
            Term::Client(id) => server.remote().is_some() && self.cx.client.id == id,
            Term::Dotenv | Term::Sse => false,
        }
    }

    /// A package's `mcp.js`, run directly, needs no subcommand `mcp`.
    fn script_name(&self) -> Option<&str> {
        let script = self.cx.server.launch()?.step(Family::Node)?.target.as_ref()?;
        path::file_name(script.raw()).split('.').next()
    }

    /// Such as Codex's `bearer_token_env_var`, or a bridge's option.
    fn has_other_credential(&self) -> bool {
        let server = self.cx.server;
        // Unlike mcp-remote, other bridges read a token from a variable.
        let is_other_bridge = server.launch().is_some_and(|launch| launch.step(Family::Bridge).is_some());
        let keys = server.entry.members().iter().map(|member| &member.key);
        let options = self.arguments.iter().filter(|word| word.raw().starts_with("--"));
        keys.chain(options).chain(server.env.iter().map(|it| &it.name).filter(|_| is_other_bridge)).any(|name| {
            let name = name.raw().to_ascii_lowercase();
            CREDENTIAL_KEY_WORDS.iter().any(|word| name.contains(word))
        })
    }

    fn arrival(&self, pattern: &str) -> Arrival<'_> {
        let Some(flow) = Flow::of(self.cx.server) else { return Arrival::Never };
        flow.arrival(flow.names().find(|name| catalog::matches(pattern, name)).unwrap_or(pattern))
    }

    /// How sure it is that the server starts without, and where. The variable may come from outside the entry.
    fn without_variable(&self, row: &Row, name: &str) -> Option<(Severity, Surfaces)> {
        let (server, client) = (self.cx.server, self.cx.client);
        let sets = |wanted: &str| server.env.iter().any(|setting| setting.name == *wanted);
        let reads_dotenv = row.alternatives().any(|term| term == Term::Dotenv) && self.cx.project.has_dotenv();
        match self.arrival(name) {
            Arrival::Given(_) | Arrival::Unknown => None,
            // `missing-environment` tells of a variable that is lost on the way.
            Arrival::Never => (!sets(name)).then_some((Severity::Warning, Surfaces::all())),
            Arrival::Inherited if reads_dotenv || Flow::of(server).is_some_and(|flow| flow.boundary.is_some()) => None,
            Arrival::Inherited if !self.cx.project.env_files_of(self.cx.file, server).is_empty() => None,
            // The entry does give a credential, but under another name.
            Arrival::Inherited if secrets::is_credential_name(name) && self.has_unused_credential() => {
                Some((Severity::Warning, Surfaces::all()))
            }
            Arrival::Inherited => {
                let surfaces = client.surfaces_where(|runtime| !runtime.passes_on(name));
                let is_needed = surfaces.is_all() || self.cx.project.targets.surfaces.intersects(surfaces);
                Some(if is_needed { (Severity::Warning, surfaces) } else { (Severity::Note, Surfaces::all()) })
            }
        }
    }

    fn has_unused_credential(&self) -> bool {
        self.cx.server.env.iter().any(|setting| secrets::is_credential_name(setting.name.raw()))
    }

    /// What is lacking, and how to add it.
    fn describe(&self, term: Term) -> (String, String) {
        let (client, is_modelled) = (self.cx.client, self.cx.file.kind.spec.is_modelled);
        match term {
            Term::Variable { name, .. } => {
                let set = match client.reference(name) {
                    Some(reference) => format!("Add `\"{name}\": \"{reference}\"` to `{}`", client.schema.env_key),
                    None if is_modelled => format!("Add `env_vars = [\"{name}\"]`"),
                    None => "Give it to the server as the client's documentation shows".to_owned(),
                };
                let is_contained = matches!(self.arrival(name), Arrival::Never);
                let pass = if is_contained { format!(", and `-e {name}` before the image") } else { String::new() };
                (format!("the variable {name}"), format!("{set}{pass}."))
            }
            Term::Argument(word) => {
                (format!("the argument `{word}`"), format!("Add it to `args`, after `{}`.", self.at))
            }
            Term::Operand(what) => {
                (format!("its {what} as an argument"), format!("Add it to `args`, after `{}`.", self.at))
            }
            Term::Header(name) => {
                let cure = match client.reference("TOKEN") {
                    _ if self.cx.server.launch().is_some() => {
                        format!("Pass `{name}: Bearer` and a token with `--header`.")
                    }
                    Some(token) => format!("Add `\"{name}\": \"Bearer {token}\"` to `headers`, and export TOKEN."),
                    None if is_modelled => "Name the token's variable in `bearer_token_env_var`.".to_owned(),
                    None => "Set it in `headers`.".to_owned(),
                };
                (format!("a token in the `{name}` header"), cure)
            }
            _ => {
                ("an OAuth client".to_owned(), "Register one with the vendor, and put its id in the entry.".to_owned())
            }
        }
    }
}
