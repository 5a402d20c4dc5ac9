//! The names of servers that are defined elsewhere, which an approval may mean.

use foldhash::HashMap;

use super::Project;
use crate::clients::Client;
use crate::syntax::Text;

/// Each name once, whatever its case, so a large fleet adds little.
#[derive(Default)]
pub struct ServerNames {
    in_order: Vec<(&'static Client, Text)>,
    by_lower_case: HashMap<(&'static str, String), usize>,
}

impl ServerNames {
    pub(super) fn in_project(project: &Project) -> impl Iterator<Item = (&'static Client, Text)> {
        project.servers().map(|(file, server)| (file.client(), server.name.clone()))
    }

    pub fn of<'n>(&'n self, client: &'n Client) -> impl Iterator<Item = &'n Text> {
        self.in_order.iter().filter(move |(owner, _)| *owner == client).map(|(_, name)| name)
    }

    /// In any case.
    pub fn find(&self, client: &Client, name: &str) -> Option<&Text> {
        self.by_lower_case.get(&(client.id, name.to_lowercase())).map(|&index| &self.in_order[index].1)
    }
}

impl FromIterator<(&'static Client, Text)> for ServerNames {
    fn from_iter<I: IntoIterator<Item = (&'static Client, Text)>>(servers: I) -> Self {
        let mut names = Self::default();
        for (client, name) in servers {
            names.by_lower_case.entry((client.id, name.raw().to_lowercase())).or_insert_with(|| {
                names.in_order.push((client, name));
                names.in_order.len() - 1
            });
        }
        names
    }
}
