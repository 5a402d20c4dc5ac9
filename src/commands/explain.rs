use super::{Exit, Failure, output};
use crate::base::prose;
use crate::lint::{RULES, Rule};
use crate::policy::can_be_excepted;
use crate::report;

#[derive(clap::Args)]
pub struct Args {
    /// A rule's name [default: list them all]
    rule: Option<String>,
}

pub fn run(args: &Args) -> Result<Exit, Failure> {
    let style = output::style();
    let text = match &args.rule {
        Some(name) => {
            let unknown =
                || Failure::new(format!("there is no rule `{name}`. {}", prose::suggest(name, &Rule::names())));
            report::page::render(&page(Rule::named(name).ok_or_else(unknown)?), style)
        }
        None => {
            let width = RULES.iter().map(|rule| rule.id.len()).max().unwrap_or_default();
            let row =
                |rule: &Rule| style.wrap(&rule.summary(), &format!("{:width$}  ", rule.id), &" ".repeat(width + 2));
            RULES.iter().map(row).collect()
        }
    };
    output::print(&text)?;
    Ok(Exit::Passed)
}

pub(super) fn page(rule: &Rule) -> String {
    let exception = match can_be_excepted(rule.id) {
        true => format!(
            "Add this to mcpolicy.toml, with `server`, `paths` or both:\n\n```toml\n{}```",
            crate::policy::exception_template(rule.id, "NAME")
        ),
        false => "This rule has no exceptions.".to_owned(),
    };
    format!("{}\n## Exceptions\n\n{exception}\n", rule.page)
}
