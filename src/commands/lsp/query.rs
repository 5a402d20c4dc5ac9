//! A request about one open file.

use std::path::Path;
use std::sync::Arc;

use super::caret::Caret;
use super::document::OpenDocument;
use super::protocol::AboutDocument;
use super::session::Session;
use super::vocabulary::Vocabulary;
use crate::analysis::Project;

pub struct Query<'q> {
    pub session: &'q Session,
    pub path: &'q Path,
    pub document: &'q OpenDocument,
    pub params: AboutDocument,
}

/// What is known at the position of a query.
pub struct Spot {
    pub projects: Vec<Arc<Project>>,
    pub vocabulary: Vocabulary,
    pub caret: Caret,
}

impl Query<'_> {
    pub fn spot(&self) -> Option<Spot> {
        let loaded = self.session.load_around(self.path, None);
        let projects = loaded.projects();
        let vocabulary = match projects.iter().find_map(|project| project.file_at(self.path)) {
            Some(file) => Vocabulary::Client(file.kind),
            None if self.session.is_policy(&loaded, self.path) => Vocabulary::Policy,
            None => return None,
        };
        let offset = self.document.lines().offset(self.params.position);
        let caret = Caret::at(&self.document.text, vocabulary.format(), offset)?;
        Some(Spot { projects, vocabulary, caret })
    }
}
