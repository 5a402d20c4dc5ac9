//! The options that say what to read, shared by the commands.

use std::path::{Path, PathBuf};

use clap::builder::PossibleValuesParser;

use crate::analysis::discovery::{Site, Workspace};
use crate::analysis::{PolicyFiles, read_advisories};
use crate::base::Error;
use crate::lint::UserFiles;
use crate::model::{Surfaces, Systems, Targets};
use crate::system::{Origin, System, canonical};

#[derive(clap::Args, Default)]
#[command(next_help_heading = "What to read")]
pub struct Sources {
    /// Read what is staged for the next commit, not the working tree
    #[arg(long, conflicts_with = "rev")]
    pub staged: bool,
    /// Read a commit, with no checkout; bare repositories work too
    #[arg(long, value_name = "REV")]
    pub rev: Option<String>,
    /// The folder that holds the user's files, in place of the home folder
    #[arg(long, value_name = "DIR")]
    pub home: Option<PathBuf>,
    /// What to do with ~/.cursor/mcp.json and the user's other files
    #[arg(long, value_name = "MODE")]
    pub user_files: Option<UserFiles>,
}

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Policy")]
pub struct PolicyArgs {
    #[command(flatten)]
    pub paths: PolicyPaths,
    /// A surface that must work (repeatable); replaces the policy's list
    #[arg(long, value_name = "SURFACE", value_delimiter = ',', value_parser = PossibleValuesParser::new(Surfaces::NAMES))]
    pub surface: Vec<String>,
    /// A system that must work (repeatable); replaces the policy's list
    #[arg(long, value_name = "SYSTEM", value_delimiter = ',', value_parser = PossibleValuesParser::new(Systems::NAMES))]
    pub os: Vec<String>,
}

#[derive(clap::Args, Clone, Default)]
pub struct PolicyPaths {
    /// Use this policy in place of the repository's mcpolicy.toml
    #[arg(long, value_name = "FILE")]
    pub policy: Option<PathBuf>,
    /// Also apply this policy, which the repository's cannot loosen
    #[arg(long, value_name = "FILE")]
    pub org_policy: Option<PathBuf>,
    /// More advisories, as OSV records in a file or folder (repeatable)
    #[arg(long, value_name = "PATH")]
    pub advisories: Vec<PathBuf>,
}

impl Sources {
    pub fn origin(&self) -> Origin {
        match &self.rev {
            Some(revision) => Origin::Commit(revision.clone()),
            None if self.staged => Origin::Index,
            None => Origin::WorkingTree,
        }
    }

    pub fn system(&self) -> Result<System, Error> {
        System::real(self.home.as_deref())
    }

    pub fn discover(&self, paths: &[PathBuf], user_files: UserFiles) -> Result<Workspace, Error> {
        Workspace::discover(paths, &self.origin(), self.system()?, user_files != UserFiles::Ignore)
    }

    /// The workspace, narrowed to the one project that is meant among those that count, and that project's folder.
    pub fn one_project(
        path: Option<&PathBuf>,
        home: Option<&PathBuf>,
        user_files: UserFiles,
        counts: impl Fn(&Site) -> bool,
    ) -> Result<(Workspace, PathBuf), Error> {
        let sources = Self { home: home.cloned(), ..Self::default() };
        let mut workspace = sources.discover(path.cloned().as_slice(), user_files)?;
        if !workspace.named.is_empty() {
            return Err(Error::new("this command takes a project's folder, and not one of its files"));
        }
        let start = path.and(workspace.folders.first()).unwrap_or(&workspace.system.cwd);
        let folder = workspace.project_around(start, counts)?;
        workspace.sites.retain(|site| site.root == folder);
        Ok((workspace, folder))
    }
}

impl PolicyPaths {
    pub fn files(&self) -> Result<PolicyFiles, Error> {
        // The file itself may exist only in a commit, and a link's own name is the one that a commit knows.
        let locate = |path: &Option<PathBuf>, option| {
            let Some(path) = path else { return Ok(None) };
            let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
            Ok(Some(canonical(folder, option)?.join(path.file_name().unwrap_or_default())))
        };
        Ok(PolicyFiles {
            repository: locate(&self.policy, "--policy")?,
            organisation: locate(&self.org_policy, "--org-policy")?,
            advisories: read_advisories(&self.advisories)?,
        })
    }
}

impl PolicyArgs {
    pub fn files(&self) -> Result<PolicyFiles, Error> {
        self.paths.files()
    }

    pub fn targets(&self) -> Targets {
        Targets {
            surfaces: self.surface.iter().filter_map(|name| Surfaces::named(name)).collect(),
            systems: self.os.iter().filter_map(|name| Systems::named(name)).collect(),
        }
    }
}
