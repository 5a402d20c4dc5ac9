//! Each layer of the crate imports only those before it in `lib.rs`. Each `use` names one layer.

use std::fs;
use std::path::Path;

use crate::sandbox::{ROOT, files_in};

/// `lint` judges what the others observed, through the records in `model`, and they know nothing of findings.
const APART_FROM_LINT: [&str; 2] = ["probe", "machine"];

#[test]
fn imports_go_one_way() {
    let source = Path::new(ROOT).join("src");
    let library = fs::read_to_string(source.join("lib.rs")).unwrap();
    let layers: Vec<_> = library.lines().filter_map(|line| line.strip_suffix(';')?.rsplit(' ').next()).collect();
    assert_eq!((layers[0], layers[layers.len() - 1]), ("base", "commands"));
    for (rank, layer) in layers.iter().enumerate() {
        for file in files_in(&source.join(layer)).iter().filter(|file| file.extension().is_some_and(|it| it == "rs")) {
            let text = fs::read_to_string(file).unwrap();
            let is_test = file.ends_with("tests.rs");
            let code = if is_test { "" } else { text.split("#[cfg(test)]\nmod tests {").next().unwrap() };
            let paths = code
                .lines()
                .filter(|line| !line.trim_start().starts_with("//"))
                .flat_map(|line| line.split("crate::").skip(1));
            for path in paths {
                let imported = path.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
                let is_apart = [(*layer, imported), (imported, layer)]
                    .iter()
                    .any(|(a, b)| *a == "lint" && APART_FROM_LINT.contains(b));
                assert!(layers[..=rank].contains(&imported) && !is_apart, "{} imports crate::{path}", file.display());
            }
        }
    }
}
