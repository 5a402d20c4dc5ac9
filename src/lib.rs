//! A linter and policy checker for a team's MCP configuration, Cursor first.
//!
//! Each layer below imports only those listed before it. The command line is the interface: the modules that are
//! public are so for the tests, and may change freely.

mod base;

pub mod system;

pub mod syntax;

pub mod values;

mod secrets;

pub mod model;

pub mod clients;

pub mod policy;

pub mod analysis;

pub mod lint;

mod probe;

mod machine;

mod report;

pub mod commands;
