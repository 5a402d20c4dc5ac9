//! What a probe saw. `probe` makes these records, and the rules judge them.

mod call;
pub mod fault;
mod invocation;
pub mod passage;
mod redactor;
mod survey;
mod tool;
mod visit;

pub use call::{Answer, Call, Outcome};
pub use fault::Fault;
pub use invocation::{Address, Destination, Header, Invocation, Program, describe};
pub use redactor::Redactor;
pub use survey::{Difference, Options, Planned, Probed, Survey};
pub use tool::{Flaw, Tool};
pub use visit::{Instructions, Output, Stage, Visit};

/// The revision that has no handshake, and says who asks in every request.
pub const MODERN: &str = "2026-07-28";
/// The revisions that open with `initialize`, newest first.
pub const LEGACY: [&str; 5] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05", "2024-10-07"];
pub const MOST_PAGES: usize = 100;
/// The most that is read from one stream. Real tool lists are a hundred times smaller.
pub const MOST_OUTPUT: u64 = 16 << 20;
