//! The real binary, run on files in a scratch repository.

mod allowlist;
mod analysis;
mod clients;
mod conformance;
mod decision;
mod discovery;
mod docs;
mod doctor;
mod drift;
mod entries;
mod export;
mod fixes;
mod flow;
mod formats;
mod git;
mod init;
mod layers;
mod lint;
mod lsp;
mod merged;
mod overlap;
mod packages;
mod pages;
mod plugins;
mod policy;
mod probe;
mod robustness;
mod sandbox;
mod secrets;
mod servers;
mod since;
mod snapshots;
mod syntax;
mod unread;
#[cfg(windows)]
mod windows;
