//! Takes a range apart. Either registry's operators may stand in it, so neither's parser can read it whole.

/// One condition, such as `>=1.2`.
#[derive(Clone, Copy)]
pub struct Comparator<'t> {
    pub operator: &'t str,
    pub version: &'t str,
}

const OPERATORS: &[&str] = &["", "=", "==", "===", "!=", "<", "<=", ">", ">=", "^", "~", "~>", "~="];

/// A version is in the range if it meets every comparator of one alternative.
pub fn alternatives(text: &str) -> Option<Vec<Vec<Comparator<'_>>>> {
    text.split("||").map(comparators).collect()
}

pub fn comparators(text: &str) -> Option<Vec<Comparator<'_>>> {
    if let [from, "-", to] = text.split_whitespace().collect::<Vec<_>>()[..] {
        return Some(vec![Comparator { operator: ">=", version: from }, Comparator { operator: "<=", version: to }]);
    }
    let mut words = text.split([' ', '\t', ',']).filter(|word| !word.is_empty());
    let mut all = Vec::new();
    while let Some(word) = words.next() {
        let version = word.trim_start_matches(['<', '>', '=', '!', '~', '^']);
        let operator = Some(&word[..word.len() - version.len()]).filter(|operator| OPERATORS.contains(operator))?;
        let version = if version.is_empty() { words.next()? } else { version };
        all.push(Comparator { operator, version: version.trim_end_matches('.') });
    }
    (!all.is_empty()).then_some(all)
}
