//! What the clients make of their files: servers, how each is launched, and which tools run without asking.

pub mod advisory;
mod approval;
mod endpoint;
pub mod launch;
mod package;
mod server;
mod targets;

pub use approval::{Approval, ApprovalSyntax, Effect, ToolPattern};
pub use endpoint::{Endpoint, Reach};
pub use launch::Launch;
pub use package::{Ecosystem, Package};
pub use server::{Defect, EnvFile, Field, Remote, Server, Setting, Transport};
pub use targets::{Surfaces, Systems, Targets};
