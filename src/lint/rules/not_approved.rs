use crate::lint::machine::{MachineContext, Step};
use crate::lint::{Rule, Sink};
use crate::model::machine::{Consent, Lack};

pub const RULE: Rule = rule!("not-approved").on_machine(Step::Approval, check);

fn check(cx: &MachineContext, out: &mut Sink) {
    let Consent::Lacking { lack, cure } = &cx.evidence.consent else { return };
    let name = &cx.server.name;
    let message = match lack {
        Lack::NeverApproved => format!("`{name}` was never approved for this project"),
        Lack::Outdated => format!("`{name}` was approved, but its entry or a variable in it has changed since"),
        Lack::OnlyInMainCheckout(main) => {
            format!("`{name}` was approved in the main checkout, {main}, and each worktree needs its own approval")
        }
        Lack::UntrustedFolder => format!("`{name}` does not start, because this folder is not trusted"),
    };
    out.warning(name, message).help(format!("If you trust what the entry runs, {cure}."));
}
