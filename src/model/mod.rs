//! What the clients make of their files: servers, how each is launched, and which tools run without asking.

pub mod advisory;
pub mod approval;
pub mod catalog;
pub mod document;
mod endpoint;
pub mod flow;
pub mod launch;
pub mod lock;
pub mod machine;
pub mod observed;
mod package;
mod server;
mod severity;
pub mod signature;
mod targets;
mod tsv;

pub use approval::{Approval, ApprovalSyntax, Effect, ToolPattern};
pub use endpoint::{Endpoint, Reach};
pub use launch::Launch;
pub use package::{Ecosystem, Package};
pub use server::{Defect, EnvFile, Field, Remote, Server, Setting, Transport, turns_off};
pub use severity::Severity;
pub use targets::{Surfaces, Systems, Targets};
