//! JSONC and TOML, parsed into one tree of nodes that remember their bytes. Also readers of simpler files.

pub mod edit;
pub mod env_file;
mod json;
mod json_fault;
mod json_recovery;
pub mod json_tokens;
mod node;
pub mod npmrc;
mod source;
mod text;
mod toml;
pub mod yarnrc;

use std::sync::Arc;

pub use node::{Duplicate, Member, Node, Value};
pub use source::{Location, MASK, Position, Source, Span};
pub use text::{Text, TextBuilder};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Json,
    Toml,
}

#[derive(Default)]
pub struct Parsed {
    /// After a fault, this is what a forgiving reader would still load.
    pub root: Option<Node>,
    pub fault: Option<SyntaxFault>,
    pub duplicates: Vec<Duplicate>,
    pub comments: Vec<Span>,
    pub trailing_commas: Vec<Span>,
}

/// The first syntax error in a file, in plain words.
pub struct SyntaxFault {
    pub span: Span,
    pub cause: String,
    pub cure: &'static str,
}

pub fn parse(source: &Arc<Source>, format: Format) -> Parsed {
    match format {
        Format::Json => json::parse(source),
        Format::Toml => toml::parse(source),
    }
}
