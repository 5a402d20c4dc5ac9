//! A linter and policy checker for a team's MCP configuration, Cursor first.
//!
//! Data flows one way: `tree`, `discovery`, `syntax`, `clients`, `model`, `rules`, `check`, and then `report` or `fix`.
//! The command line is the interface; these modules are public for the tests, and may change freely.

mod allowlist;
mod check;
pub mod cli;
pub mod clients;
mod discovery;
pub mod document;
mod error;
mod finding;
mod fix;
mod inventory;
mod lock;
pub mod model;
mod parallel;
pub mod policy;
mod probe;
mod project;
mod prose;
mod report;
pub mod rules;
mod secrets;
pub mod syntax;
mod tree;
mod values;

use error::Error;
