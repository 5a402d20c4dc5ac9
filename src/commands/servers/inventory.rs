//! The inventory: what `servers` shows, and what developers send in. Scripts depend on its names.

use serde::{Deserialize, Serialize};

use super::{Record, csv, html, text};
use crate::analysis::Unread;
use crate::base::{json, prose};
use crate::report::{Style, summary};

pub const VERSION: u32 = 1;
pub const FORMAT_NAME: &str = "mcpolicy-inventory";

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum InventoryFormat {
    Text,
    /// What a developer sends in for `allowlist`
    Json,
    Csv,
    /// One page that needs no network
    Html,
}

#[derive(Serialize, Deserialize)]
pub struct Inventory {
    pub format: String,
    pub version: u32,
    pub servers: Vec<Record>,
    #[serde(flatten)]
    pub coverage: Coverage,
}

/// What was read, and what was not.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Coverage {
    pub repositories: usize,
    pub files: Vec<String>,
    pub unread: Vec<Unread>,
    pub includes_personal: bool,
}

impl Inventory {
    pub fn render(&self, format: InventoryFormat, style: Style) -> String {
        match format {
            InventoryFormat::Text => text::render(self, style),
            InventoryFormat::Json => json::to_string(self),
            InventoryFormat::Csv => csv::render(self),
            InventoryFormat::Html => html::render(self),
        }
    }

    pub fn is_one_project(&self) -> bool {
        let mut projects = self.servers.iter().filter(|record| !record.is_personal()).map(|record| &record.project);
        self.coverage.repositories <= 1 && projects.next().is_none_or(|first| projects.all(|project| project == first))
    }
}

impl Coverage {
    pub fn closing(&self) -> String {
        let read = format!(
            "Read {} in {}",
            prose::count(self.files.len(), "file"),
            prose::count(self.repositories, "repository")
        );
        let unread = match self.unread.len() {
            0 => String::new(),
            number => format!("; {} could not be read", prose::count(number, "path")),
        };
        let personal = if self.includes_personal {
            ""
        } else {
            " Personal servers, in each developer's home folder, were not seen."
        };
        summary::unread_lines(&self.unread)
            .chain([format!("{read}{unread}.{personal}")])
            .map(|line| line + "\n")
            .collect()
    }
}
