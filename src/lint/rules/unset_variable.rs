use crate::lint::machine::{MachineContext, Step};
use crate::lint::{Rule, Sink};
use crate::model::machine::{Hint, Unset};

pub const RULE: Rule = rule!("unset-variable").on_machine(Step::Variables, check);

fn check(cx: &MachineContext, out: &mut Sink) {
    let restart = format!("then quit {} and start it from that terminal", cx.client.name);
    for Unset { name, is_empty, hint } in &cx.evidence.unset {
        let state = if *is_empty { "is empty" } else { "is not set" };
        let (message, help) = match hint {
            Some(Hint::EnvFile(file)) => (
                format!("{name} {state}: only {file} sets it, and {} does not look there", cx.client.name),
                format!("Export {name} with that value in a terminal, {restart}."),
            ),
            Some(Hint::Profile(file)) => (
                format!("{name} {state} in this terminal, though {file} sets it"),
                format!("See that the line there starts with `export`. Open a new terminal, {restart}."),
            ),
            Some(Hint::Similar(other)) => (
                format!("{name} {state}, but {other} is set"),
                format!("If that one is meant, write its name in the entry. If not, export {name}, {restart}."),
            ),
            None => (format!("{name} {state}"), format!("Export {name} in a terminal, {restart}.")),
        };
        out.warning(name, message).help(help);
    }
}
