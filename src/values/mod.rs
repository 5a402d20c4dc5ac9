//! Small languages inside a string: variables, paths, placeholders, versions and wildcards.

pub mod path;
pub mod placeholder;
pub mod template;
pub mod version;
pub mod wildcard;
