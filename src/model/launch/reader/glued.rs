//! Words that were typed into one string. Such a launch fails, until someone splits them.

use super::{Reader, find};
use crate::model::Package;
use crate::model::launch::{Launch, shell};
use crate::syntax::Text;

/// Whatever the line would run once it is split is a suspect.
pub fn suspect(launch: &mut Launch, words: &[Text]) {
    if !words.iter().any(has_space) {
        return;
    }
    let mut split = Vec::new();
    for (index, word) in words.iter().enumerate() {
        split.extend(if is_glued(launch, word, index) { shell::words(word) } else { vec![word.clone()] });
    }
    if split.len() == words.len() {
        return;
    }
    let mut other = Launch::empty(launch.command.clone(), Vec::new());
    Reader::new(&mut other).command(&split, false);
    // `a >= 1` is one requirement, and its first word alone would stand for every version.
    let is_known = |new: &Package| {
        let is_same = |old: &Package| old.name == new.name && !old.spec.raw().contains(" -");
        launch.packages.iter().any(is_same)
    };
    let found = other.packages.into_iter().chain(other.suspects);
    let found: Vec<_> = found.filter(|new| !is_known(new) && !new.spec.raw().contains('$')).collect();
    launch.suspects.extend(found);
}

/// A flag's value may have spaces in it. A program, a subcommand, a flag or a package has none.
fn is_glued(launch: &Launch, word: &Text, index: usize) -> bool {
    let is_target = || {
        let mut targets = launch.steps.iter().filter_map(|step| step.target.as_ref());
        targets.any(|target| has_space(target) && target.span().overlaps(word.span()))
    };
    has_space(word)
        && match index {
            0 => find(word).is_none(),
            1 => true,
            _ => word.raw().starts_with('-') || is_target(),
        }
}

fn has_space(word: &Text) -> bool {
    word.raw().bytes().any(|byte| byte.is_ascii_whitespace())
}
