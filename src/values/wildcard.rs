//! Patterns in which `*` stands for any run of characters and nothing else is special, as in Cursor's lists.

/// Stands in a subject for text that is not known yet, such as a variable's value. Only a `*` matches it.
pub const UNKNOWN: char = '\u{fffc}';

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Wildcard {
    /// The literal text around the stars: one part more than there are stars.
    parts: Vec<String>,
}

impl Wildcard {
    pub fn new(pattern: &str) -> Self {
        Self { parts: pattern.split(['*', UNKNOWN]).map(str::to_owned).collect() }
    }

    /// Everything that `subject` may turn out to be.
    pub fn of_subject(subject: &str) -> Self {
        Self { parts: subject.split(UNKNOWN).map(str::to_owned).collect() }
    }

    /// The text that the pattern matches, if it has no star.
    pub fn literal(&self) -> Option<&str> {
        (self.parts.len() == 1).then(|| self.prefix())
    }

    pub fn parts(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().map(String::as_str)
    }

    pub fn prefix(&self) -> &str {
        &self.parts[0]
    }

    fn suffix(&self) -> &str {
        &self.parts[self.parts.len() - 1]
    }

    /// The literal parts that have a star on both sides.
    pub fn inner_parts(&self) -> &[String] {
        self.parts.get(1..self.parts.len() - 1).unwrap_or_default()
    }

    pub fn matches_everything(&self) -> bool {
        self.parts.len() > 1 && self.parts.iter().all(String::is_empty)
    }

    /// Taking the first place for each part is never wrong, so nothing is tried twice.
    pub fn matches(&self, subject: &str) -> bool {
        if let Some(literal) = self.literal() {
            return literal == subject;
        }
        let between = subject.strip_prefix(self.prefix()).and_then(|rest| rest.strip_suffix(self.suffix()));
        between
            .and_then(|text| self.inner_parts().iter().try_fold(text, |rest, part| Some(rest.split_once(&**part)?.1)))
            .is_some()
    }

    /// Whether some text matches both.
    pub fn overlaps(&self, other: &Self) -> bool {
        match (self.literal(), other.literal()) {
            (Some(literal), _) => other.matches(literal),
            (_, Some(literal)) => self.matches(literal),
            // With a star on each side, the middles can simply follow one another.
            _ => {
                (self.prefix().starts_with(other.prefix()) || other.prefix().starts_with(self.prefix()))
                    && (self.suffix().ends_with(other.suffix()) || other.suffix().ends_with(self.suffix()))
            }
        }
    }

    /// Whether this matches everything that `other` does.
    pub fn covers(&self, other: &Self) -> bool {
        self.matches(&other.parts.join(UNKNOWN.encode_utf8(&mut [0; 4])))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn naive_match(pattern: &[u8], text: &[u8]) -> bool {
        match pattern {
            [] => text.is_empty(),
            [b'*', rest @ ..] => (0..=text.len()).any(|skipped| naive_match(rest, &text[skipped..])),
            [first, rest @ ..] => text.first() == Some(first) && naive_match(rest, &text[1..]),
        }
    }

    fn naive_overlap(a: &[u8], b: &[u8]) -> bool {
        match (a, b) {
            ([], []) => true,
            ([b'*', rest @ ..], other) | (other, [b'*', rest @ ..]) => {
                (0..=other.len()).any(|skipped| naive_overlap(rest, &other[skipped..]))
            }
            ([x, a @ ..], [y, b @ ..]) => x == y && naive_overlap(a, b),
            _ => false,
        }
    }

    fn random_text(rng: &mut fastrand::Rng, alphabet: &str) -> String {
        (0..rng.usize(0..7)).filter_map(|_| rng.choice(alphabet.as_bytes())).map(|&byte| char::from(byte)).collect()
    }

    #[test]
    fn matching_agrees_with_a_naive_reference() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let (pattern, text) = (random_text(&mut rng, "ab**?"), random_text(&mut rng, "aab?*"));
            let expected = naive_match(pattern.as_bytes(), text.as_bytes());
            assert_eq!(Wildcard::new(&pattern).matches(&text), expected, "{pattern} on {text}");
        }
    }

    #[test]
    fn overlap_agrees_with_a_naive_reference() {
        let mut rng = fastrand::Rng::with_seed(2);
        for _ in 0..20_000 {
            let (a, b) = (random_text(&mut rng, "ab*"), random_text(&mut rng, "ab*"));
            let expected = naive_overlap(a.as_bytes(), b.as_bytes());
            assert_eq!(Wildcard::new(&a).overlaps(&Wildcard::new(&b)), expected, "{a} and {b}");
        }
    }

    #[test]
    fn a_pattern_that_covers_another_matches_its_instances() {
        let mut rng = fastrand::Rng::with_seed(3);
        for _ in 0..20_000 {
            let (wide, narrow) = (random_text(&mut rng, "ab*"), random_text(&mut rng, "ab*"));
            let matches_instance = naive_match(wide.as_bytes(), narrow.replace('*', "z").as_bytes());
            assert_eq!(Wildcard::new(&wide).covers(&Wildcard::new(&narrow)), matches_instance, "{wide} and {narrow}");
        }
    }
}
