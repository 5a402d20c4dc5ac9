//! The rules. Each is one file here, one page in `rules/`, and one line of the registry below.

mod context;
mod edits;
mod probed;
mod run;
mod sink;

pub use context::{Context, FileContext, PolicyContext, ServerContext};
pub use probed::{ApprovalsContext, VisitContext, check_probed};
pub use run::{check_policy, check_project};
pub use sink::Sink;

/// Declares a rule and binds it to its page.
macro_rules! rule {
    ($id:literal) => {
        crate::rules::Rule::new($id, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/rules/", $id, ".md")))
    };
}

macro_rules! registry {
    ($($module:ident,)*) => {
        pub static RULES: &[Rule] = &[$($module::RULE),*];
    };
}

// The order matters where rules compete for one value: the first to claim it reports it.
registry! {
    invalid_syntax,
    file_encoding,
    nonstandard_json,
    duplicate_key,
    missing_servers_key,
    misplaced_file,
    invalid_server,
    ignored_key,
    server_name,
    name_collision,
    plaintext_secret,
    placeholder,
    unexpanded_variable,
    malformed_arguments,
    machine_specific_path,
    relative_path,
    missing_path,
    platform_specific_command,
    editor_only_variable,
    env_file_not_loaded,
    missing_environment,
    launcher_misuse,
    invalid_url,
    insecure_url,
    cloud_unsupported_transport,
    cloud_unreachable_url,
    vulnerable_package,
    deprecated_package,
    unpinned_package,
    risky_command,
    invalid_permissions,
    allowlist_never_matches,
    allowlist_too_broad,
    allowlist_side_effect,
    server_denied,
    server_not_allowed,
    required_server_missing,
    approval_denied,
    windows_sandbox,
    stale_exception,
    server_unreachable,
    auth_required,
    stdout_noise,
    no_tools,
    tool_list_too_large,
    invalid_tool_schema,
    tool_name,
    tool_description,
    risky_approval,
    tool_call_failed,
    tools_changed,
}

mod allowlist_never_matches;
mod allowlist_side_effect;
mod allowlist_too_broad;
mod approval_denied;
mod auth_required;
mod cloud_unreachable_url;
mod cloud_unsupported_transport;
mod deprecated_package;
mod duplicate_key;
mod editor_only_variable;
mod env_file_not_loaded;
mod file_encoding;
mod ignored_key;
mod insecure_url;
mod invalid_permissions;
mod invalid_server;
mod invalid_syntax;
mod invalid_tool_schema;
mod invalid_url;
mod launcher_misuse;
mod machine_specific_path;
mod malformed_arguments;
mod misplaced_file;
mod missing_environment;
mod missing_path;
mod missing_servers_key;
mod name_collision;
mod no_tools;
mod nonstandard_json;
mod placeholder;
mod plaintext_secret;
mod platform_specific_command;
mod relative_path;
mod required_server_missing;
mod risky_approval;
mod risky_command;
mod server_denied;
mod server_name;
mod server_not_allowed;
mod server_unreachable;
mod stale_exception;
mod stdout_noise;
mod tool_call_failed;
mod tool_description;
mod tool_list_too_large;
mod tool_name;
mod tools_changed;
mod unexpanded_variable;
mod unpinned_package;
mod vulnerable_package;
mod windows_sandbox;

pub struct Rule {
    pub id: &'static str,
    /// Markdown: the `explain` text, SARIF's help, and a test.
    pub page: &'static str,
    pub impact: Impact,
    /// It runs on broken files too, and on clients that the team does not lint.
    pub is_binding: bool,
    project: Option<fn(&Context, &mut Sink)>,
    file: Option<fn(&FileContext, &mut Sink)>,
    server: Option<fn(&ServerContext, &mut Sink)>,
    policy: Option<fn(&PolicyContext, &mut Sink)>,
    probe: Option<probed::Hook>,
}

/// What a finding means for whether the server loads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Impact {
    None,
    AtRisk,
    Blocked,
}

impl Rule {
    const fn new(id: &'static str, page: &'static str) -> Self {
        Self {
            id,
            page,
            impact: Impact::None,
            is_binding: false,
            project: None,
            file: None,
            server: None,
            policy: None,
            probe: None,
        }
    }

    const fn on_project(self, check: fn(&Context, &mut Sink)) -> Self {
        Self { project: Some(check), ..self }
    }

    const fn on_file(self, check: fn(&FileContext, &mut Sink)) -> Self {
        Self { file: Some(check), ..self }
    }

    const fn on_server(self, check: fn(&ServerContext, &mut Sink)) -> Self {
        Self { server: Some(check), ..self }
    }

    const fn on_policy(self, check: fn(&PolicyContext, &mut Sink)) -> Self {
        Self { policy: Some(check), ..self }
    }

    const fn at_risk(self) -> Self {
        Self { impact: Impact::AtRisk, ..self }
    }

    const fn blocking(self) -> Self {
        Self { impact: Impact::Blocked, ..self }
    }

    const fn binding(self) -> Self {
        Self { is_binding: true, ..self }
    }

    pub fn named(id: &str) -> Option<&'static Self> {
        RULES.iter().find(|rule| rule.id == id)
    }

    pub fn names() -> Vec<&'static str> {
        RULES.iter().map(|rule| rule.id).collect()
    }

    /// The page's first paragraph, on one line.
    pub fn summary(&self) -> String {
        let lines = self.page.lines().skip(2).take_while(|line| !line.is_empty());
        lines.collect::<Vec<_>>().join(" ")
    }

    /// Whether it looks at the policy's own text.
    pub fn reads_policy(&self) -> bool {
        self.policy.is_some()
    }

    /// Whether `check` can report it; the others need a running server.
    pub fn is_static(&self) -> bool {
        self.project.is_some() || self.file.is_some() || self.server.is_some() || self.policy.is_some()
    }
}
