//! Tells a launcher's own flags from its operands.

use super::Flag;
use super::launcher::{Launcher, Role, Target};
use super::shell::Shell;
use crate::syntax::Text;

/// Steps into subcommands on the way, and returns the last of them with the operands.
pub fn split(mut launcher: &'static Launcher, args: &[Text], flags: &mut Vec<Flag>) -> (&'static Launcher, Vec<Text>) {
    let mut operands = Vec::new();
    let mut words = args.iter();
    while let Some(word) = words.next().filter(|word| **word != *"--") {
        if launcher.is_flag(word.raw()) {
            let mut flag = read_flag(launcher, word);
            if flag.role.takes_value() && flag.value.is_none() {
                flag.value = words.next().cloned();
            }
            let ends_flags = matches!(flag.role, Role::File | Role::Module | Role::Code | Role::RestIsScript);
            flags.push(flag);
            if ends_flags {
                break;
            }
        } else if let Some((_, subcommand)) = launcher.subcommands.iter().find(|(name, _)| *word == **name) {
            launcher = subcommand;
        } else {
            operands.push(word.clone());
            if !launcher.reads_flags_anywhere {
                break;
            }
        }
    }
    operands.extend(words.cloned());
    (launcher, operands)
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
