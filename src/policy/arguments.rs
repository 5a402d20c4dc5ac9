//! `require_args` and `forbid_args` on a package entry.

use super::{Subject, SubjectKind};
use crate::base::prose::is_one_of;
use crate::clients::Client;
use crate::model::{Launch, Package};
use crate::syntax::Text;
use crate::values::wildcard::Wildcard;

const ON: &[&str] = &["true", "1", "yes", "on"];
const OFF: &[&str] = &["false", "0", "no", "off"];

#[derive(Default)]
pub struct ArgumentRules {
    pub required: Vec<Text>,
    pub forbidden: Vec<Text>,
}

#[derive(Clone)]
pub enum Breach {
    /// The pattern that no argument matches.
    Lacks(Text),
    /// A required argument is there, and another may take it back.
    Undoes {
        pattern: Text,
        argument: Text,
    },
    Has {
        pattern: Text,
        argument: Text,
    },
}

impl ArgumentRules {
    /// A required argument must reach the server itself: `docker run --read-only` says nothing of what the server may do.
    /// A forbidden one counts anywhere on the command line, also with a value after `=`, or behind a variable.
    pub fn breach(&self, launch: &Launch, package: &Package, client: &Client) -> Option<Breach> {
        if self.required.is_empty() && self.forbidden.is_empty() {
            return None;
        }
        let own = launch.arguments_of(package);
        let lacking = self.required.iter().find(|pattern| {
            let wildcard = Wildcard::new(pattern.raw());
            !runs(own, pattern, client).any(|(_, subject)| wildcard.matches(&subject.text))
        });
        let present = || {
            self.forbidden.iter().find_map(|pattern| {
                let spellings = [
                    Wildcard::new(pattern.raw()),
                    Wildcard::new(&format!("{}=*", pattern.raw())),
                    Wildcard::new(&pattern.raw().replacen(' ', "=", 1)),
                ];
                let mut all = launch.steps.iter().flat_map(|step| runs(&step.args, pattern, client));
                let (argument, _) =
                    all.find(|(_, subject)| spellings.iter().any(|spelling| subject.may_match(spelling)))?;
                Some(Breach::Has { pattern: pattern.clone(), argument: argument.clone() })
            })
        };
        let undone = || {
            self.required.iter().find_map(|pattern| {
                Some(Breach::Undoes { pattern: pattern.clone(), argument: self.undoing(pattern.raw(), own)?.clone() })
            })
        };
        lacking.cloned().map(Breach::Lacks).or_else(undone).or_else(present)
    }

    /// The argument that turns a required flag off, or gives it a value that no required pattern has.
    fn undoing<'a>(&self, pattern: &str, arguments: &'a [Text]) -> Option<&'a Text> {
        let flag = pattern.split([' ', '=']).next().filter(|flag| flag.starts_with('-'))?;
        let is_switch = flag == pattern;
        let is_required = |value: &str| {
            let mut values =
                self.required.iter().filter_map(|it| it.raw().strip_prefix(flag)?.strip_prefix([' ', '=']));
            values.any(|wanted| wanted.split(' ').chain([wanted]).any(|it| Wildcard::new(it).matches(value)))
        };
        arguments.iter().enumerate().find_map(|(index, argument)| {
            if argument.raw().strip_prefix("--no-") == Some(flag.trim_start_matches('-')) {
                return Some(argument);
            }
            let rest = argument.raw().strip_prefix(flag)?;
            let (at, value) = match rest.strip_prefix('=') {
                Some(value) => (argument, value),
                None => arguments.get(index + 1).filter(|_| rest.is_empty()).map(|next| (next, next.raw()))?,
            };
            let undoes = match (is_switch, rest.is_empty()) {
                (true, true) => is_one_of(value, OFF),
                (true, false) => !is_one_of(value, ON),
                (false, _) => !is_required(value),
            };
            undoes.then_some(at)
        })
    }
}

/// Each argument alone and, for a pattern of several words such as `--mode read`, each run of that many.
fn runs<'a>(
    arguments: &'a [Text],
    pattern: &Text,
    client: &'a Client,
) -> impl Iterator<Item = (&'a Text, Subject)> + use<'a> {
    let length = pattern.raw().split(' ').count();
    let several = arguments.windows(length).filter(move |_| length > 1);
    arguments.windows(1).chain(several).map(move |run| {
        let words: Vec<_> = run.iter().map(Text::raw).collect();
        (&run[0], Subject::new(SubjectKind::Command, &words.join(" "), client))
    })
}

impl Launch {
    /// The arguments that the package's own program gets.
    pub fn arguments_of(&self, package: &Package) -> &[Text] {
        let names_it = |word: &Text| word.span().overlaps(package.spec.span());
        let mut steps = self.steps.iter();
        let step =
            steps.find(|step| step.target.iter().chain(step.flags.iter().flat_map(|flag| &flag.value)).any(names_it));
        step.map_or(&[], |step| &step.rest)
    }
}
