//! The options that say what to read, shared by the commands.

use std::env;
use std::path::{Path, PathBuf};

use clap::builder::PossibleValuesParser;

use crate::Error;
use crate::check::{RuleSet, Settings, UserFiles};
use crate::discovery::{Places, Workspace};
use crate::model::{Surfaces, Systems, Targets};
use crate::policy::PolicyFiles;
use crate::tree::Origin;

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
    /// Use this policy in place of the repository's mcpolicy.toml
    #[arg(long, value_name = "FILE")]
    pub policy: Option<PathBuf>,
    /// Also apply this policy, which the repository's cannot loosen
    #[arg(long, value_name = "FILE")]
    pub org_policy: Option<PathBuf>,
    /// A surface that must work (repeatable); replaces the policy's list
    #[arg(long, value_name = "SURFACE", value_delimiter = ',', value_parser = PossibleValuesParser::new(Surfaces::NAMES))]
    pub surface: Vec<String>,
    /// A system that must work (repeatable); replaces the policy's list
    #[arg(long, value_name = "SYSTEM", value_delimiter = ',', value_parser = PossibleValuesParser::new(Systems::NAMES))]
    pub os: Vec<String>,
}

impl Sources {
    pub fn origin(&self) -> Origin {
        match &self.rev {
            Some(revision) => Origin::Commit(revision.clone()),
            None if self.staged => Origin::Index,
            None => Origin::WorkingTree,
        }
    }

    pub fn places(&self) -> Result<Places, Error> {
        let cwd = canonical(Path::new("."), "the working directory")?;
        let home = match &self.home {
            Some(home) if home.is_file() => {
                return Err(Error::new(format!("--home takes a folder, and {} is a file", home.display())));
            }
            Some(home) => Some(canonical(home, "--home")?),
            None => env::var_os(if cfg!(windows) { "USERPROFILE" } else { "HOME" })
                .and_then(|home| dunce::canonicalize(home).ok()),
        };
        Ok(Places { cwd, home })
    }

    pub fn discover(&self, paths: &[PathBuf], user_files: UserFiles) -> Result<Workspace, Error> {
        Workspace::discover(paths, &self.origin(), self.places()?, user_files != UserFiles::Ignore)
    }
}

impl PolicyArgs {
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
        })
    }

    pub fn settings(&self, user_files: UserFiles, rules: RuleSet) -> Settings {
        let targets = Targets {
            surfaces: self.surface.iter().filter_map(|name| Surfaces::named(name)).collect(),
            systems: self.os.iter().filter_map(|name| Systems::named(name)).collect(),
        };
        Settings { targets, user_files, rules, today: today() }
    }
}

pub fn today() -> jiff::civil::Date {
    jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::now()).date()
}

fn canonical(path: &Path, what: &str) -> Result<PathBuf, Error> {
    dunce::canonicalize(path).map_err(|error| {
        Error::new(format!("cannot find {} ({what}): {}", path.display(), crate::error::reason(&error)))
    })
}
