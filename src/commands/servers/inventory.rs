//! The inventory: what `servers` shows, and what developers send in. Scripts depend on its names.

use serde::{Deserialize, Serialize};

use super::{Coverage, Place, Record, csv, cyclonedx, html, text};
use crate::base::json;
use crate::report::Style;

pub const VERSION: u32 = 1;
pub const FORMAT_NAME: &str = "mcpolicy-inventory";

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum InventoryFormat {
    Text,
    /// What a developer sends to an admin
    Json,
    Csv,
    /// One page that needs no network
    Html,
    /// A CycloneDX 1.6 bill of materials, for scanners
    Cyclonedx,
}

#[derive(Serialize, Deserialize)]
pub struct Inventory {
    pub format: String,
    pub version: u32,
    /// The day on which it was taken, in UTC.
    pub date: Option<String>,
    pub servers: Vec<Record>,
    #[serde(default)]
    pub exposures: Vec<Exposure>,
    /// Whether a policy's entries were applied anywhere.
    #[serde(default)]
    pub has_policy: bool,
    #[serde(flatten)]
    pub coverage: Coverage,
}

/// A risk that lies in a file, and not in what a server runs.
#[derive(Serialize, Deserialize)]
pub struct Exposure {
    pub kind: ExposureKind,
    pub message: String,
    pub client: String,
    #[serde(flatten)]
    pub place: Place,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ExposureKind {
    CommittedCredential,
    /// It covers every tool of every server.
    BlanketApproval,
}

impl Inventory {
    pub fn empty(today: jiff::civil::Date) -> Self {
        Self {
            format: FORMAT_NAME.to_owned(),
            version: VERSION,
            date: Some(today.to_string()),
            servers: Vec::new(),
            exposures: Vec::new(),
            has_policy: false,
            coverage: Coverage::default(),
        }
    }

    pub fn render(&self, format: InventoryFormat, style: Style) -> String {
        match format {
            InventoryFormat::Text => text::render(self, style),
            InventoryFormat::Json => json::to_string(self),
            InventoryFormat::Csv => csv::render(self),
            InventoryFormat::Html => html::render(self),
            InventoryFormat::Cyclonedx => cyclonedx::render(self),
        }
    }

    pub(super) fn places_mut(&mut self) -> impl Iterator<Item = &mut Place> {
        let of_servers = self.servers.iter_mut().map(|record| &mut record.place);
        of_servers.chain(self.exposures.iter_mut().map(|exposure| &mut exposure.place))
    }
}
