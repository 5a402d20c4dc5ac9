//! The rules. Each is one file here and one page in `rules/`. Their order has no effect.

pub(super) use stale_lock::require_lock;

use super::Rule;

/// Declares a rule and binds it to its page.
macro_rules! rule {
    ($id:literal) => {
        Rule::new($id, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/rules/", $id, ".md")))
    };
}

mod allowlist_never_matches;
mod allowlist_side_effect;
mod allowlist_too_broad;
mod approval_denied;
mod auth_required;
mod client_drift;
mod cloud_unreachable_url;
mod cloud_unsupported_transport;
mod deprecated_package;
mod duplicate_key;
mod duplicate_server;
mod editor_only_variable;
mod env_file_not_loaded;
mod file_encoding;
mod ignored_key;
mod incomplete_server;
mod insecure_url;
mod invalid_permissions;
mod invalid_plugin;
mod invalid_server;
mod invalid_syntax;
mod invalid_tool_schema;
mod invalid_url;
mod launcher_misuse;
mod launcher_not_found;
mod logged_failure;
mod machine_specific_path;
mod malformed_arguments;
mod malformed_header;
mod misplaced_file;
mod missing_environment;
mod missing_path;
mod missing_servers_key;
mod name_collision;
mod no_tools;
mod nonstandard_json;
mod not_approved;
mod placeholder;
mod plaintext_secret;
mod platform_specific_command;
mod relative_path;
mod required_server_missing;
mod retired_server;
mod risky_approval;
mod risky_command;
mod server_denied;
mod server_name;
mod server_not_allowed;
mod server_off;
mod server_unreachable;
mod stale_exception;
mod stale_lock;
mod stale_tool_cache;
mod stdout_noise;
mod suspicious_tool;
mod tool_call_failed;
mod tool_description;
mod tool_list_too_large;
mod tool_name;
mod tools_changed;
mod transport_mismatch;
mod unexpanded_variable;
mod unpinned_package;
mod unseen_servers;
mod unset_variable;
mod vulnerable_package;
mod windows_sandbox;

pub static RULES: &[Rule] = &[
    allowlist_never_matches::RULE,
    allowlist_side_effect::RULE,
    allowlist_too_broad::RULE,
    approval_denied::RULE,
    auth_required::RULE,
    client_drift::RULE,
    cloud_unreachable_url::RULE,
    cloud_unsupported_transport::RULE,
    deprecated_package::RULE,
    duplicate_key::RULE,
    duplicate_server::RULE,
    editor_only_variable::RULE,
    env_file_not_loaded::RULE,
    file_encoding::RULE,
    ignored_key::RULE,
    incomplete_server::RULE,
    insecure_url::RULE,
    invalid_permissions::RULE,
    invalid_plugin::RULE,
    invalid_server::RULE,
    invalid_syntax::RULE,
    invalid_tool_schema::RULE,
    invalid_url::RULE,
    launcher_misuse::RULE,
    launcher_not_found::RULE,
    logged_failure::RULE,
    machine_specific_path::RULE,
    malformed_arguments::RULE,
    malformed_header::RULE,
    misplaced_file::RULE,
    missing_environment::RULE,
    missing_path::RULE,
    missing_servers_key::RULE,
    name_collision::RULE,
    no_tools::RULE,
    nonstandard_json::RULE,
    not_approved::RULE,
    placeholder::RULE,
    plaintext_secret::RULE,
    platform_specific_command::RULE,
    relative_path::RULE,
    required_server_missing::RULE,
    retired_server::RULE,
    risky_approval::RULE,
    risky_command::RULE,
    server_denied::RULE,
    server_name::RULE,
    server_not_allowed::RULE,
    server_off::RULE,
    server_unreachable::RULE,
    stale_exception::RULE,
    stale_lock::RULE,
    stale_tool_cache::RULE,
    stdout_noise::RULE,
    suspicious_tool::RULE,
    tool_call_failed::RULE,
    tool_description::RULE,
    tool_list_too_large::RULE,
    tool_name::RULE,
    tools_changed::RULE,
    transport_mismatch::RULE,
    unexpanded_variable::RULE,
    unpinned_package::RULE,
    unset_variable::RULE,
    unseen_servers::RULE,
    vulnerable_package::RULE,
    windows_sandbox::RULE,
];
