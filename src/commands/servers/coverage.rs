//! What a report rests on, and what it could not see.

use serde::{Deserialize, Serialize};

use crate::analysis::Unread;
use crate::base::{prose, safe};
use crate::report::{Style, summary};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Coverage {
    pub repositories: usize,
    pub files: Vec<String>,
    pub unread: Vec<Unread>,
    pub includes_personal: bool,
    /// The inventories that developers sent in.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inventories: Vec<Sender>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Sender {
    pub person: String,
    pub date: Option<String>,
    pub files: Vec<String>,
}

impl Coverage {
    pub(super) fn add(&mut self, other: Self) {
        self.repositories += other.repositories;
        self.files.extend(other.files);
        self.unread.extend(other.unread);
        self.includes_personal |= other.includes_personal;
        self.inventories.extend(other.inventories);
    }

    /// "3 files in 2 repositories and 1 inventory".
    pub(super) fn extent(&self) -> String {
        let sent: usize = self.inventories.iter().map(|sender| sender.files.len()).sum();
        let repositories = prose::count(self.repositories, "repository");
        let inventories = prose::count(self.inventories.len(), "inventory");
        let files = prose::count(self.files.len() + sent, "file");
        match (self.repositories, self.inventories.len()) {
            (0, 0) => files,
            (_, 0) => format!("{files} in {repositories}"),
            (0, _) => format!("{files} in {inventories}"),
            _ => format!("{files} in {repositories} and {inventories}"),
        }
    }

    pub(super) fn unseen_people(&self) -> Option<&'static str> {
        (!self.includes_personal).then_some("Personal servers, in each developer's home folder, were not seen.")
    }

    pub fn closing(&self, style: Style) -> String {
        let unread = match self.unread.len() {
            0 => String::new(),
            number => format!("; {} could not be read", prose::count(number, "path")),
        };
        let lines = summary::unread_lines(&self.unread)
            .chain([format!("Read {}{unread}.", self.extent())])
            .chain(self.unseen_people().map(str::to_owned));
        safe::without_commands(lines.map(|line| style.wrap_lines(&line)).collect())
    }
}
