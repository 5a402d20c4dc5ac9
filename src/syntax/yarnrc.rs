//! The registries that Yarn's `.yarnrc.yml` names.

const KEY: &str = "npmRegistryServer";

/// Each registry, under the key that `.npmrc` has for it. One whose scope is unclear counts for every package.
pub fn registries(text: &str) -> Vec<(String, String)> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let uncommented = text.lines().filter_map(|line| line.split(" #").next().filter(|line| !line.starts_with('#')));
    let lines: Vec<_> = uncommented.filter(|line| !line.trim().is_empty()).collect();
    let registry = |(index, line): (usize, &&str)| {
        let (before, after) = line.split_once(KEY)?;
        let owner = match before.trim() {
            "" => lines[..index].iter().rfind(|above| indent(above) < indent(line)).copied(),
            opening => Some(opening).filter(|_| indent(line) > 0),
        };
        let scope = owner.and_then(|owner| Some(owner.split_once(':')?.0.trim_matches([' ', '"', '\'', '@'])));
        let key = scope.map_or("registry".to_owned(), |scope| format!("@{scope}:registry"));
        Some((key, after.trim_matches(['"', '\'', ':', ' ', '}']).to_owned()))
    };
    lines.iter().enumerate().filter_map(registry).collect()
}
