//! `require_args` and `forbid_args` on a package entry.

use super::{Subject, SubjectKind};
use crate::clients::Client;
use crate::model::{Launch, Package};
use crate::syntax::Text;
use crate::values::wildcard::Wildcard;

#[derive(Default)]
pub struct ArgumentRules {
    pub required: Vec<Text>,
    pub forbidden: Vec<Text>,
}

#[derive(Clone)]
pub enum Breach {
    /// The pattern that no argument matches.
    Lacks(Text),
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
        lacking.cloned().map(Breach::Lacks).or_else(present)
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
