//! The rules, and what becomes of their findings: severity, exceptions, comparison with a commit, and fixes.

mod check;
mod context;
mod cure;
mod finding;
pub mod fix;
pub mod machine;
mod overlap;
mod probed;
mod report;
mod rule;
mod rules;
mod run;
mod settle;
pub mod since;
mod sink;
mod status;
mod withhold;

pub use check::{Check, UserFiles};
use context::{FileContext, PolicyContext, ServerContext};
pub use finding::Finding;
pub use fix::{Fix, Safety};
use probed::VisitContext;
pub use probed::check_probed;
pub use report::{ExceptionId, Report, Unwanted};
pub use rule::{Category, Depth, Rule};
pub use rules::RULES;
pub use run::findings;
pub use since::{Change, Item, Since};
use sink::Sink;
pub use status::{Status, Statuses};
