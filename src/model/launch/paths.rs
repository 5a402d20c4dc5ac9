//! Which arguments are paths on the host.

use super::PathKind;
use crate::syntax::Text;
use crate::values::path::{self, Anchor};
use crate::values::template;

const PATH_WORDS: &[&str] = &["config", "file", "path", "dir", "directory", "folder", "db", "database", "spec"];
const INPUT_WORDS: &[&str] = &["config", "spec", "schema", "project", "root"];
const OUTPUT_WORDS: &[&str] = &["out", "output", "log", "logs", "cache", "tmp", "temp", "downloads", "screenshots"];

/// Whether an argument of a program that we know nothing about is a path, given the flag that it belongs to.
pub fn argument_kind(value: &str, flag: Option<&str>) -> Option<PathKind> {
    let flag_ends_in = |words: &[&str]| {
        flag.is_some_and(|flag| flag.to_ascii_lowercase().rsplit(['-', '_']).take(2).any(|word| words.contains(&word)))
    };
    if value.contains(['*', '{', '|', '\n', '(']) && template::leading(value).is_none() {
        return None;
    }
    if path::looks_like_path(value) {
        let is_input =
            flag_ends_in(INPUT_WORDS) || path::has_extension(value, &["js", "mjs", "cjs", "ts", "py", "jar"]);
        let otherwise = if flag_ends_in(OUTPUT_WORDS) { PathKind::Output } else { PathKind::Optional };
        return Some(if is_input { PathKind::Required } else { otherwise });
    }
    if !matches!(path::anchor(value), Anchor::Relative(_)) || value.contains([':', '@', '=', ' ', ',']) {
        return None;
    }
    match (path::names_a_file(value), value.contains(path::SEPARATORS)) {
        _ if flag_ends_in(OUTPUT_WORDS) && !flag_ends_in(INPUT_WORDS) => None,
        (true, _) if flag_ends_in(PATH_WORDS) || path::has_extension(value, &["py", "go", "sqlite", "db"]) => {
            Some(PathKind::Optional)
        }
        (false, false) if !flag_ends_in(&["dir", "directory", "folder"]) => None,
        _ => Some(PathKind::Possible),
    }
}

/// The host's side and the container's side of `-v a:b` or `--mount src=a,dst=b`. A named volume has no host side.
pub fn mount(spec: &Text) -> (Option<Text>, Option<Text>) {
    let raw = spec.raw();
    let option = |keys: &[&str]| {
        raw.split(',')
            .filter_map(|pair| pair.split_once('='))
            .find(|(key, _)| keys.contains(key))
            .map(|(_, value)| value)
    };
    let (source, destination) = if let Some(destination) = option(&["dst", "destination", "target"]) {
        (option(&["src", "source"]), Some(destination))
    } else {
        let blanked = template::blanked(raw);
        let drive = if path::after_drive(&blanked).is_some_and(|rest| rest.contains(":/")) { 2 } else { 0 };
        match blanked[drive..].find(':') {
            Some(colon) => (Some(&raw[..drive + colon]), raw[drive + colon + 1..].split(':').next()),
            None => (None, Some(raw)),
        }
    };
    let source = source.filter(|source| source.contains(['/', '\\', '$']) || path::looks_like_path(source));
    (source.map(|source| spec.part(source)), destination.map(|destination| spec.part(destination)))
}
