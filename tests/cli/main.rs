//! The real binary, run on files in a scratch repository.

mod allowlist;
mod clients;
mod discovery;
mod docs;
mod fixes;
mod formats;
mod git;
mod lint;
mod pages;
mod policy;
mod probe;
mod robustness;
mod sandbox;
mod secrets;
mod servers;
mod snapshots;
mod syntax;
