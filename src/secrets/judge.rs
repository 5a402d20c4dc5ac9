//! Judges a value by its looks and by the name that it is given to.

use super::looks::{self, is_base64, is_dummy, is_opaque, is_typed_password, longest_run};
use super::names::Meaning;
use crate::base::prose::is_one_of;
use crate::values::template::{self, Form, Variable};
use crate::values::{path, placeholder};

pub const CREDENTIAL: &str = "a credential";
pub const PASSWORD: &str = "a password";

/// Values that every tutorial uses: worth hiding, not worth a finding.
const STOCK_PASSWORDS: &[&str] = &[
    "password", "postgres", "root", "admin", "secret", "pass", "test", "guest", "example", "mysql", "redis", "dev",
    "user", "local", "neo4j", "mongo", "123456", "mypassword", "mysecretpassword", "minioadmin", "dummy",
];
/// How the name of a secret starts, in a store that keeps it.
const IN_A_STORE: [&str; 3] = ["arn:aws:secretsmanager:", "arn:aws:ssm:", "vault:secret/"];
const SETTINGS: &[&str] = &["true", "false", "yes", "no", "on", "off", "none", "null", "0", "1", "oauth", "basic", "*"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Harmless,
    Hide,
    Report(&'static str),
}

pub fn named(value: &str, meaning: Meaning) -> Verdict {
    if !meaning.suggests_credential() || value.is_empty() || is_one_of(value, SETTINGS) {
        return Verdict::Harmless;
    } else if is_key_in_brackets(value) {
        return Verdict::Report(CREDENTIAL);
    } else if is_reference(value) || is_only_placeholder(value) {
        return Verdict::Harmless;
    }
    let is_address = is_url(value) || is_path(value) || IN_A_STORE.iter().any(|start| value.starts_with(start));
    let is_stand_in = has_placeholder(value) || is_dummy(value) || value.contains("${");
    let has_digit_and_letter = value.contains(|c: char| c.is_ascii_digit()) && value.contains(char::is_alphabetic);
    let is_one_word = !value.contains(' ');
    let is_generated = || (value.len() >= 12 && is_opaque(value)) || looks::is_grouped_code(value);
    match meaning {
        Meaning::Password if is_address || is_stand_in || is_stock_password(value) || value.len() < 4 => Verdict::Hide,
        Meaning::Password => Verdict::Report(PASSWORD),
        _ if is_address => Verdict::Harmless,
        _ if is_stand_in => Verdict::Hide,
        Meaning::Token if is_generated() || is_typed_password(value) => Verdict::Report(CREDENTIAL),
        Meaning::Token if is_one_word && has_digit_and_letter && longest_run(value) >= 16 => {
            Verdict::Report(CREDENTIAL)
        }
        Meaning::Token => Verdict::Hide,
        _ if is_one_word && value.len() >= 20 && is_opaque(value) => Verdict::Report(CREDENTIAL),
        _ if value.len() >= 8 || (value.len() >= 6 && has_digit_and_letter) => Verdict::Hide,
        _ => Verdict::Harmless,
    }
}

pub fn is_stock_password(value: &str) -> bool {
    is_one_of(value, STOCK_PASSWORDS)
}

/// A whole argument or setting whose name says nothing.
pub fn anonymous(value: &str) -> Verdict {
    if value.len() < 8 || value.starts_with('-') {
        return Verdict::Harmless;
    } else if !is_base64(value) {
        return if is_typed_password(value) && !is_reference(value) { Verdict::Hide } else { Verdict::Harmless };
    }
    let is_commit = value.len() == 40 && looks::is_hex(value);
    let could_be_an_id = is_commit || value.starts_with("0x");
    if looks::is_as_long_as_a_key(value) && !could_be_an_id && !value.contains('/') && !is_dummy(value) {
        return Verdict::Report(CREDENTIAL);
    }
    let is_encoded = is_opaque(value) && (!value.contains('/') || (value.len() >= 40 && !value.contains('-')));
    let is_suspect = is_encoded || looks::is_mixed_word(value) || looks::is_grouped_code(value);
    if is_suspect { Verdict::Hide } else { Verdict::Harmless }
}

/// Otherwise it is more likely part of a password, such as `pa$sword` or `5%OFF%`.
pub fn is_meant_as_variable(variable: &Variable) -> bool {
    match variable.form {
        Form::Dollar | Form::Percent => {
            let has_digit = variable.name.contains(char::is_numeric);
            is_upper_snake(variable.name) && (variable.name.contains('_') || !has_digit) && variable.name.len() >= 3
        }
        Form::Other => !is_opaque(variable.name) && variable.name.bytes().all(is_plain),
        _ => true,
    }
}

/// Someone typed the real thing inside a template's brackets.
fn is_key_in_brackets(value: &str) -> bool {
    let inside = value.trim_start_matches(['<', '$', '{']).trim_end_matches(['>', '}']);
    let is_wrapped = inside.len() + 2 <= value.len() && inside.len() >= 20 && is_base64(inside);
    is_wrapped && is_opaque(inside) && inside.contains(char::is_lowercase) && placeholder::find(inside).is_none()
}

/// Variables and nothing else of substance, or the name of one.
fn is_reference(value: &str) -> bool {
    let remainder = template::expand(value, |variable| is_meant_as_variable(variable).then_some(""));
    let runs_a_program = |command: &str| command.ends_with(')') || command.bytes().all(is_plain);
    (remainder.len() < value.len() && longest_run(&remainder) == 0)
        || (is_upper_snake(value) && value.contains('_') && !value.contains(char::is_numeric))
        || value.strip_prefix("$(").is_some_and(runs_a_program)
        || value.starts_with("${{ secrets.")
        || value.starts_with("process.env.")
}

fn is_upper_snake(name: &str) -> bool {
    template::is_name(name) && !name.contains(|c: char| c.is_ascii_lowercase()) && !is_opaque(name)
}

/// A generated password may have `<` and `>` in it, with other symbols around.
fn has_placeholder(value: &str) -> bool {
    placeholder::find(value).is_some() && !value.contains(['!', '#', '^', '&', '~', '`', '%', '+', ';', '|', '?'])
}

fn is_only_placeholder(value: &str) -> bool {
    placeholder::find(value).is_some_and(|range| range.len() == value.len())
        && has_placeholder(value)
        && !is_opaque(value)
        && !is_typed_password(value)
}

fn is_url(value: &str) -> bool {
    value.split_once("://").is_some_and(|(scheme, _)| template::blanked(scheme).bytes().all(is_plain))
}

/// A generated password may start with a slash too.
fn is_path(value: &str) -> bool {
    let is_usual = |c: char| !c.is_ascii() || is_plain(c as u8) || " \\~@()".contains(c);
    let has_plain_name = || path::file_name(value).contains('.') || !is_opaque(path::file_name(value));
    path::looks_like_path(value)
        && !is_base64(value)
        && template::blanked(value).chars().all(is_usual)
        && has_plain_name()
}

fn is_plain(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_-.:/+".contains(&byte)
}
