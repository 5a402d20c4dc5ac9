//! Plumbing that knows nothing of MCP.

pub mod atomic;
pub mod encoding;
pub mod error;
pub mod json;
pub mod parallel;
pub mod prose;
pub mod safe;

use std::hash::{BuildHasher, Hash};

pub use error::Error;

/// For comparing values within one run. It may change between builds, so it is never stored or printed.
pub fn hash(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}
