//! Tells a launcher's own flags from its operands.

use super::Flag;
use super::launcher::{Launcher, Role, Target};
use super::shell::Shell;
use crate::syntax::Text;

/// A launcher's arguments, taken apart.
pub struct Split {
    /// The last subcommand on the way.
    pub launcher: &'static Launcher,
    pub operands: Vec<Text>,
    /// The index of a word that was read as an operand, though it may be the value of the unknown flag before it.
    pub unsure: Option<usize>,
}

pub fn split(mut launcher: &'static Launcher, args: &[Text], flags: &mut Vec<Flag>) -> Split {
    let (mut operands, mut unsure) = (Vec::new(), None);
    let mut follows_unknown = false;
    let mut words = args.iter();
    while let Some(word) = words.next().filter(|word| **word != *"--") {
        let may_be_value = std::mem::take(&mut follows_unknown) && words.len() > 0;
        if launcher.is_flag(word.raw()) {
            let mut flag = read_flag(launcher, word);
            if flag.role.takes_value() && flag.value.is_none() {
                flag.value = words.next().cloned();
            }
            follows_unknown = flag.role == Role::Unknown && flag.value.is_none();
            let ends_flags = matches!(flag.role, Role::File | Role::Module | Role::Code | Role::RestIsScript);
            flags.push(flag);
            if ends_flags {
                break;
            }
        } else if let Some((_, subcommand)) = launcher.subcommands.iter().find(|(name, _)| *word == **name) {
            launcher = subcommand;
        } else if let Some(flag) = flags.last_mut().filter(|_| may_be_value && is_no_operand(word.raw())) {
            flag.value = Some(word.clone());
        } else {
            if may_be_value && operands.is_empty() {
                unsure = Some(args.len() - words.len() - 1);
            }
            operands.push(word.clone());
            if !launcher.reads_flags_anywhere {
                break;
            }
        }
    }
    operands.extend(words.cloned());
    Split { launcher, operands, unsure }
}

/// No package, image or script is called `500`, `1.5` or `false`.
fn is_no_operand(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.') && word.starts_with(char::is_numeric)
        || matches!(word, "true" | "false")
}

fn read_flag(launcher: &Launcher, word: &Text) -> Flag {
    let (name, value) = word.split_once('=').map_or_else(|| (word.clone(), None), |(name, value)| (name, Some(value)));
    let role = launcher.role(name.raw());
    if role != Role::Unknown || name.raw().starts_with("--") || launcher.shell != Shell::Posix {
        return Flag { name, value, role };
    }
    // One-letter flags cluster (`-lc`), and the last may have its value attached (`-eNAME`).
    let mut role = Role::Switch;
    for (at, letter) in word.raw().char_indices().skip(1) {
        match launcher.role(&format!("-{letter}")) {
            Role::Switch => {}
            Role::InlineSwitch => role = Role::InlineSwitch,
            Role::Unknown => return Flag { name, value, role: Role::Unknown },
            // Java's and Go's long flags have one dash, and do not cluster.
            _ if launcher.target == Target::Arguments => return Flag { name, value, role: Role::Unknown },
            role => {
                let attached = word.slice(at + 1..);
                return Flag { name: word.slice(..=at), value: (!attached.is_empty()).then_some(attached), role };
            }
        }
    }
    Flag { name, value, role }
}
