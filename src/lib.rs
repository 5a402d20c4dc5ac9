pub mod clients;
pub mod document;
mod error;
pub mod finding;
pub mod model;
mod parallel;
pub mod policy;
pub mod project;
mod prose;
pub mod rules;
pub mod secrets;
pub mod syntax;
pub mod tree;

pub use error::Error;
