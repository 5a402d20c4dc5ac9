//! Hides the home folder, which spells out the user's name.

use std::path::Path;

/// The ways in which a file or a log writes the home folder. The root has none, since it names nobody.
pub struct HomeSpellings(Vec<String>);

impl HomeSpellings {
    pub fn of(home: &Path) -> Self {
        let Some(home) = home.to_str().filter(|_| home.parent().is_some()) else { return Self(Vec::new()) };
        // Editors put a drive's letter in lower case.
        let with_small_drive = home.split_once(':').map(|(drive, rest)| format!("{}:{rest}", drive.to_lowercase()));
        let homes = [home.to_owned()].into_iter().chain(with_small_drive);
        let mut spellings: Vec<_> =
            homes.flat_map(|home| [r"\", "/", r"\\"].map(|slash| home.replace('\\', slash))).collect();
        spellings.dedup();
        Self(spellings)
    }

    pub fn hide_in(&self, text: &mut String) {
        for home in &self.0 {
            if text.contains(home) {
                *text = with_tilde(text, home);
            }
        }
    }
}

/// Replaces `home` where it is the start of a path, and not where it is a part of some other one.
fn with_tilde(text: &str, home: &str) -> String {
    let is_in_name = |character: char| character.is_alphanumeric() || "._-~}".contains(character);
    let (mut shown, mut next) = (String::new(), 0);
    for (start, _) in text.match_indices(home) {
        let end = start + home.len();
        if !text[..start].ends_with(is_in_name) && !text[end..].starts_with(is_in_name) {
            shown.extend([&text[next..start], "~"]);
            next = end;
        }
    }
    shown + &text[next..]
}
