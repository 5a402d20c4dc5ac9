//! The real binary, run on files in a scratch repository.

mod allowlist;
mod analysis;
mod clients;
mod decision;
mod discovery;
mod docs;
mod entries;
mod fixes;
mod formats;
mod git;
mod init;
mod layers;
mod lint;
mod lsp;
mod overlap;
mod pages;
mod policy;
mod probe;
mod robustness;
mod sandbox;
mod secrets;
mod servers;
mod since;
mod snapshots;
mod syntax;
