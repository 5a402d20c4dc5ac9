//! The registries that Yarn's `.yarnrc.yml` names.

const KEY: &str = "npmRegistryServer";

/// Each registry, under the key that `.npmrc` has for it. One whose scope is unclear counts for every package.
pub fn registries(text: &str) -> Vec<(String, String)> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let lines: Vec<_> = text.lines().filter(|line| !line.trim().is_empty() && !line.trim().starts_with('#')).collect();
    let registry = |(index, line): (usize, &&str)| {
        let (before, after) = line.split_once(KEY)?;
        let parent = lines[..index].iter().rfind(|above| indent(above) < indent(line));
        let scope = parent.filter(|_| before.trim().is_empty()).and_then(|parent| parent.trim().strip_suffix(':'));
        let key =
            scope.map_or("registry".to_owned(), |scope| format!("@{}:registry", scope.trim_matches(['"', '\'', '@'])));
        let value = after.split(" #").next().unwrap_or(after).trim_matches(['"', '\'', ':', ' ']);
        Some((key, value.to_owned()))
    };
    lines.iter().enumerate().filter_map(registry).collect()
}
