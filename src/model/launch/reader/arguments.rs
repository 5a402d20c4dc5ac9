//! The arguments of a program that is not in the table, which may hold paths or another command.

use super::{Reader, find};
use crate::model::launch::launcher::Launcher;
use crate::model::launch::shell::Shell;
use crate::model::launch::{paths, suspects, table};
use crate::syntax::Text;
use crate::values::path;

impl Reader<'_> {
    /// Any program may be a wrapper, as in `op run -- npx ...`, so a launcher among its arguments is followed.
    pub(super) fn unknown_program(&mut self, args: &[Text]) {
        let installs = |word: &str| table::find(path::program_name(word)).is_some_and(Launcher::installs);
        // In `--manager npm --verbose`, it is probably just a word. `npx --yes` needs no subcommand, and so is not.
        let is_mere_word = |index: usize| {
            let next = args.get(index + 1).map(Text::raw);
            next.is_none_or(|next| next.starts_with("--") && !find(&args[index]).is_some_and(Launcher::takes_a_package))
        };
        let is_launcher = |index: usize| {
            let follows_dashes = index > 0 && args[index - 1] == *"--" && find(&args[index]).is_some();
            follows_dashes || (installs(args[index].raw()) && !is_mere_word(index))
        };
        let (own, wrapped) = args.split_at((0..args.len()).find(|&index| is_launcher(index)).unwrap_or(args.len()));
        self.arguments(own);
        if let Some(mention) = own.iter().position(|word| installs(word.raw())) {
            self.launch.suspects.extend(suspects::among(&own[mention + 1..]));
        }
        // A substitution has been read as a script already.
        let is_line = |arg: &&Text| arg.raw().contains(' ') && !arg.raw().starts_with(['$', '`']);
        for line in own.iter().filter(is_line).filter(|line| line.raw().split([' ', '=']).any(installs)) {
            self.doubt(line, "passes on a second command");
            let line =
                line.split_once('=').filter(|(flag, _)| flag.raw().starts_with('-')).map_or(line.clone(), |p| p.1);
            self.deeper(&line, |reader| reader.script(&line, Shell::Posix));
        }
        if let Some(launcher) = wrapped.first() {
            self.doubt(launcher, "passes on a second command");
            self.command(wrapped, false);
        }
    }

    pub(super) fn arguments(&mut self, args: &[Text]) {
        let mut flag = None;
        for arg in args {
            let is_flag = arg.raw().starts_with('-');
            match arg.split_once('=') {
                Some((name, value)) if is_flag => self.argument(&value, Some(&name)),
                _ if is_flag => {}
                _ => self.argument(arg, flag),
            }
            flag = (is_flag && !arg.raw().contains('=')).then_some(arg);
        }
    }

    pub(super) fn argument(&mut self, value: &Text, flag: Option<&Text>) {
        self.launch.suspects.extend(suspects::in_word(value));
        if let Some(kind) = paths::argument_kind(value.raw(), flag.map(Text::raw)) {
            self.path(value, kind);
        }
    }
}
