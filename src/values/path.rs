//! Paths as they are written in a configuration, judged alike on every operating system.

use super::template::{self, Form};
use crate::base::prose::is_one_of;

pub const SEPARATORS: [char; 2] = ['/', '\\'];

/// How far a path inside a longer value is read.
pub const LONGEST: usize = 256;

const FILE_EXTENSIONS: &[&str] = &[
    "js", "mjs", "cjs", "ts", "mts", "py", "go", "rb", "php", "sh", "ps1", "jar", "dll", "json", "jsonc", "yaml",
    "yml", "toml", "ini", "conf", "cfg", "env", "db", "sqlite", "sqlite3", "duckdb", "csv", "txt", "md", "xml", "pem",
    "log",
];

/// Home folders that belong to an image or a service, and so are the same for everyone.
const COMMON_ACCOUNTS: &[&str] =
    &["node", "vscode", "linuxbrew", "runner", "app", "appuser", "codespace", "gitpod", "shared", "public", "default"];
const WINDOWS_FOLDERS: &[&str] = &["program files", "program files (x86)", "programdata", "windows"];

/// What a path starts from, and the rest of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anchor<'t> {
    Relative(&'t str),
    Workspace(&'t str),
    Home(&'t str),
    Absolute,
    /// A variable or a shell's substitution decides.
    Unknown,
}

pub fn anchor(path: &str) -> Anchor<'_> {
    if let Some(variable) = template::leading(path) {
        let rest = &path[variable.range.end..];
        return match variable.form {
            Form::Workspace => Anchor::Workspace(rest),
            Form::Home => Anchor::Home(rest),
            _ => Anchor::Unknown,
        };
    }
    match path.strip_prefix('~') {
        Some(rest) if rest.is_empty() || rest.starts_with(SEPARATORS) => Anchor::Home(rest),
        _ if path.starts_with(SEPARATORS) || after_drive(path).is_some() => Anchor::Absolute,
        _ if path.is_empty() || path.starts_with(['$', '`', '~']) || path.contains("://") => Anchor::Unknown,
        _ => Anchor::Relative(path),
    }
}

/// What follows `C:\`.
pub fn after_drive(path: &str) -> Option<&str> {
    path.strip_prefix(|c: char| c.is_ascii_alphabetic())?.strip_prefix(':')?.strip_prefix(SEPARATORS)
}

/// Whether `text` says by its first characters that it is a path.
pub fn looks_like_path(text: &str) -> bool {
    match anchor(text) {
        Anchor::Relative(path) => matches!(path.split(SEPARATORS).next(), Some("." | "..")),
        Anchor::Unknown => template::leading(text).is_some_and(|v| text[v.range.end..].starts_with(SEPARATORS)),
        Anchor::Workspace(_) | Anchor::Home(_) | Anchor::Absolute => true,
    }
}

pub fn file_name(path: &str) -> &str {
    path.rsplit(SEPARATORS).next().unwrap_or(path)
}

pub fn has_extension(path: &str, extensions: &[&str]) -> bool {
    path.bytes().rposition(|byte| byte == b'.').is_some_and(|dot| is_one_of(&path[dot + 1..], extensions))
}

pub fn names_a_file(text: &str) -> bool {
    has_extension(text, FILE_EXTENSIONS)
}

/// A program's name without its folder or Windows extension.
pub fn program_name(path: &str) -> &str {
    let name = file_name(path);
    if has_extension(name, &["exe", "cmd", "bat"]) { &name[..name.len() - 4] } else { name }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Personal {
    /// The length of `/Users/ada` or its like.
    Home(usize),
    /// A drive or mount point that only some machines have.
    Disk,
}

/// Whether `path` exists on one person's machine only.
pub fn personal(path: &str) -> Option<Personal> {
    let drive = after_drive(path)
        .or_else(|| path.strip_prefix("/mnt/")?.strip_prefix(|c: char| c.is_ascii_lowercase())?.strip_prefix('/'));
    let rest = drive.or_else(|| path.strip_prefix('/'))?.trim_start_matches(SEPARATORS);
    let mut folders = rest.split(SEPARATORS).filter(|folder| !folder.is_empty());
    let (top, next) = (folders.next()?, folders.next());
    let is_homes = top == "Users" || top == "home" || (drive.is_some() && top.eq_ignore_ascii_case("users"));
    match next {
        Some(account) if is_homes && (is_one_of(account, COMMON_ACCOUNTS) || account.contains(['$', '%', '*'])) => None,
        Some(account) if is_homes => {
            Some(Personal::Home(account.as_ptr().addr() + account.len() - path.as_ptr().addr()))
        }
        _ if drive.is_some() => (!is_one_of(top, WINDOWS_FOLDERS)).then_some(Personal::Disk),
        Some(_) if top == "root" => Some(Personal::Home("/root".len())),
        Some(_) if matches!(top, "mnt" | "Volumes" | "media") => Some(Personal::Disk),
        _ => None,
    }
}

/// Each personal path in `text`, with where it starts: a value may be a list, or follow `--flag=`.
pub fn personal_paths(text: &str) -> impl Iterator<Item = (usize, Personal)> {
    let bytes = text.as_bytes();
    memchr::memchr2_iter(b'/', b'\\', bytes).filter_map(move |slash| {
        let starts_word = |at: usize| at == 0 || b" =:;,\"'".contains(&bytes[at - 1]);
        let before = &bytes[..slash];
        let start = match before {
            [.., letter, b':'] if letter.is_ascii_alphabetic() && starts_word(slash - 2) => slash - 2,
            _ if bytes.get(slash + 1) == Some(&b'/') => return None,
            _ if starts_word(slash) || before.ends_with(b"://") || before.ends_with(b":///") => slash,
            _ => return None,
        };
        Some((start, personal(&text[start..text.floor_char_boundary(start + LONGEST)])?))
    })
}

/// Why a path will stop working.
pub struct ShortLived {
    /// Completes "a folder that ...".
    pub end: &'static str,
    pub instead: &'static str,
}

/// Whether `path` leads through a folder that the tool which made it will delete.
pub fn short_lived(path: &str) -> Option<ShortLived> {
    const UPGRADE: &str = "the next upgrade deletes";
    const BY_NAME: &str = "Name the program alone, or use the link to it that its installer keeps up to date.";
    let has_version = |name: &str| {
        name.split(['-', '@', '_', 'v'])
            .any(|part| part.starts_with(|c: char| c.is_ascii_digit()) && part.contains('.'))
    };
    let folders = || path.split(SEPARATORS).filter(|folder| !folder.is_empty());
    let after = folders().skip(1).zip(folders().skip(2).chain([""]));
    folders().zip(after).find_map(|(folder, (next, third))| {
        let (end, instead) = match folder {
            "Cellar" | "Caskroom" if has_version(third) => {
                (UPGRADE, "Use Homebrew's link in its `bin` or `opt` folder, which follows upgrades.")
            }
            "extensions" | ".pnpm" | "WindowsApps" if has_version(next) && !third.is_empty() => (UPGRADE, BY_NAME),
            "snap" if path.starts_with("/snap/") && third.parse::<u32>().is_ok() => (UPGRADE, BY_NAME),
            "plugins" if next == "cache" && folders().any(has_version) => {
                (UPGRADE, "Delete the entry, and let the plugin start its own server.")
            }
            "_npx" => ("goes when npm's cache is cleared", "Start the package with `npx`, or install it."),
            "uv" if next.starts_with("archive-v") => {
                ("goes when uv's cache is cleared", "Start the package with `uvx`, or install it.")
            }
            "fnm_multishells" => ("lasts only as long as one terminal", "Use the path in fnm's `aliases/default`."),
            "AppTranslocation" => ("macOS renames at each start", "Move the app to Applications, and use that path."),
            "tmp" if next.starts_with(".mount_") => ("lasts only while the AppImage runs", BY_NAME),
            _ => return None,
        };
        Some(ShortLived { end, instead })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_personal_paths_inside_values() {
        let found = |text| personal_paths(text).collect::<Vec<_>>();
        assert_eq!(found("--db=/Users/ada/x.db"), [(5, Personal::Home(10))]);
        assert_eq!(found("C:\\Users\\ada\\x;D:/work"), [(0, Personal::Home(12)), (15, Personal::Disk)]);
        assert_eq!(found("sqlite:////home/ada/x.db"), [(10, Personal::Home(9))]);
        for common in ["https://a.example/home/ada/", "/home/node/app", "C:\\Program Files\\x", "${env:A}/home/ada"] {
            assert_eq!(found(common), [], "{common}");
        }
    }
}
