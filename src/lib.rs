pub mod clients;
pub mod document;
pub mod model;
pub mod secrets;
pub mod syntax;
