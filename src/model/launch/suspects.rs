//! Packages that a word may stand for, though no launcher is asked for them by name.

use crate::model::{Ecosystem, Package, catalog};
use crate::syntax::Text;
use crate::values::path::{self, SEPARATORS};

/// How Deno, mise and their kin say which registry a name belongs to.
const REGISTRY_PREFIXES: [(&str, Ecosystem); 3] =
    [("npm:", Ecosystem::Npm), ("pipx:", Ecosystem::Pypi), ("pypi:", Ecosystem::Pypi)];

/// The package that a word names with its registry, as `npm:x@1` does, or that holds the file which it names.
pub fn in_word(word: &Text) -> Option<Package> {
    let prefixed = |(prefix, ecosystem): (&str, Ecosystem)| {
        let spec = word.raw().strip_prefix(prefix)?;
        Some(Package::parse(ecosystem, &word.part(without_inner_path(spec))))
    };
    REGISTRY_PREFIXES.into_iter().find_map(prefixed).or_else(|| holder_of(word))
}

/// An installed package is usually run by its own name, which does not say what registry it came from.
pub fn behind_command(program: &Text) -> impl Iterator<Item = Package> {
    let name = program.part(path::program_name(program.raw()));
    let known = catalog::package_of_command(name.raw()).map(|(ecosystem, _)| ecosystem);
    let registries =
        [Ecosystem::Npm, Ecosystem::Pypi].into_iter().filter(move |it| known.is_none_or(|known| known == *it));
    registries.map(move |ecosystem| Package::of_command(ecosystem, &name))
}

/// Any of these words may be a package, in any registry.
pub fn among(words: &[Text]) -> impl Iterator<Item = Package> {
    let words = words.iter().filter(|word| !word.raw().contains('$'));
    words.flat_map(|word| Ecosystem::ALL.map(|ecosystem| Package { is_guess: true, ..Package::parse(ecosystem, word) }))
}

/// What a package manager with these operands installs, as in `npm install x` or `uv pip install x`.
pub fn installed_by(registry: Ecosystem, operands: &[Text]) -> impl Iterator<Item = Package> {
    let verb = operands.iter().take(2).position(|word| matches!(word.raw(), "install" | "i" | "add"));
    let specs = verb.map_or(&[][..], |verb| &operands[verb + 1..]).iter().filter(|word| !word.raw().starts_with('-'));
    specs.map(move |spec| Package::parse(registry, spec)).map(|package| package.aliased().unwrap_or(package))
}

/// `@acme/x@1` of `@acme/x@1/bin/cli.js`.
pub fn without_inner_path(spec: &str) -> &str {
    let separators_in_name = usize::from(spec.starts_with('@'));
    spec.match_indices(SEPARATORS).nth(separators_in_name).map_or(spec, |(end, _)| &spec[..end])
}

/// `node_modules/@acme/x/index.js` runs `@acme/x` with no launcher at all.
fn holder_of(file: &Text) -> Option<Package> {
    let inside =
        |folder| Some(file.raw().rsplit_once(folder)?.1.strip_prefix(SEPARATORS)?.trim_start_matches(SEPARATORS));
    if let Some(inside) = inside("site-packages") {
        return Some(Package::parse(Ecosystem::Pypi, &file.part(without_inner_path(inside).trim_end_matches(".py"))));
    }
    let inside = inside("node_modules")?;
    if inside.starts_with(".bin") {
        return Some(Package::of_command(Ecosystem::Npm, &file.part(path::program_name(inside))));
    }
    let package = Package::parse(Ecosystem::Npm, &file.part(without_inner_path(inside)));
    Some(Package { name: package.name.replace('\\', "/"), is_foreign: false, ..package })
}
