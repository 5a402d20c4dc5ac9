//! A server's command line as it would be typed at the project's root.

use super::env_file;
use crate::lint::ServerContext;
use crate::model::launch::{self, Family, Launch, PathKind};
use crate::syntax::Text;
use crate::syntax::edit::{self, Edit};
use crate::values::path::{self, Anchor};
use crate::values::template::{self, Form, Variable};

/// A longer line would not fit in a help text.
const MOST_WORDS: usize = 40;

pub struct Line {
    /// The words that can move into a script.
    pub head: Vec<String>,
    /// The words from the first variable or secret on, which stay in `args`.
    pub tail: Vec<Text>,
    /// How many of the entry's words `head` stands for.
    replaced: usize,
    /// It names something in the project.
    pub needs_root: bool,
    /// The env file that the line now loads by itself, and whether that takes another program.
    pub env_file: Option<String>,
    pub has_wrapper: bool,
    pub needless_keys: Vec<&'static str>,
    pub roots_in_env: Vec<Text>,
}

impl Line {
    /// `None` where the meaning of a path would be in doubt.
    pub fn of(cx: &ServerContext) -> Option<Self> {
        let (server, launch) = (cx.server, cx.server.launch()?);
        let words = launch::words(&launch.command, &launch.args, cx.client.splits_command);
        let is_root = |cwd: &Text| from_root(cx, cwd).is_some_and(|cwd| matches!(&*cwd, "." | "./"));
        if words.is_empty() || words.len() > MOST_WORDS || !server.cwd.iter().all(is_root) {
            return None;
        }
        let head: Vec<_> = words.iter().map_while(|word| movable(cx, launch, word)).collect();
        let (moved, tail) = words.split_at(head.len());
        let roots_in_env: Vec<_> = server.env.iter().filter_map(|setting| leading_root(&setting.value)).collect();
        let anchored = moved.iter().filter(|word| from_root(cx, word).is_some_and(|new| new != word.raw())).count();
        // After `uv --directory` or a `cd`, a second relative path would start from there.
        let moves_away = launch.paths.iter().any(|path| path.base.is_some()) && anchored + roots_in_env.len() > 1;
        let has_root = |word: &Text| template::variables(word.raw()).any(|variable| names_project_root(&variable));
        let is_rewritten = |word: &Text| word.raw().starts_with("./") || *word == *".";
        // A second wrapper would undo Git's change of folder, or hide that `cmd` is for Windows only.
        let is_wrapped_already = words[0] == *"git" || launch.step(Family::Cmd).is_some();
        if head.is_empty()
            || is_wrapped_already
            || moves_away
            || tail.iter().any(|word| has_root(word) || is_rewritten(word))
        {
            return None;
        }
        let has_relative_path = launch.paths.iter().any(|path| {
            is_relative(path.text.raw()) && (path.kind != PathKind::Possible || cx.project.has(path.text.raw()))
        });
        let mut line = Self {
            replaced: head.len(),
            head,
            tail: tail.to_vec(),
            needs_root: has_relative_path || anchored > 0 || server.cwd.is_some() || !roots_in_env.is_empty(),
            env_file: None,
            has_wrapper: false,
            needless_keys: server.cwd.iter().map(|_| "cwd").collect(),
            roots_in_env,
        };
        if let Some((key, file)) = env_file::named_by(cx).filter(|_| env_file::is_needed(cx)) {
            line.load(launch, moved, &movable(cx, launch, file)?);
            line.needless_keys.push(key);
        }
        // A user's server belongs to no project, so it has no root to start from.
        (!line.needs_root || !cx.project.is_users()).then_some(line)
    }

    fn load(&mut self, launch: &Launch, words: &[Text], file: &str) {
        let file = file.trim_start_matches("./");
        let (place, loader) = env_file::loader(launch, words, file);
        self.head.splice(place..place, loader);
        self.has_wrapper = place == 0;
        self.needs_root |= is_relative(file);
        self.env_file = Some(file.to_owned());
    }

    /// The edits that put `opening` in place of the head.
    pub fn edits(&self, cx: &ServerContext, mut opening: Vec<String>) -> Option<Vec<Edit>> {
        let entry = &cx.server.entry;
        let mut edits = if cx.server.launch()?.args.is_empty() {
            opening.extend(self.tail.iter().map(|word| word.raw().to_owned()));
            edit::replace_command(entry, 0, &opening)?
        } else {
            edit::replace_command(entry, self.replaced - 1, &opening)?
        };
        edits.extend(edit::remove_members(entry, &self.needless_keys)?);
        edits.extend(self.roots_in_env.iter().map(|root| Edit::new(root.span(), ".")));
        Some(edits)
    }
}

/// Whether the variable is some client's name for the folder that the file belongs to.
pub fn names_project_root(variable: &Variable) -> bool {
    const NAMES: [&str; 6] = [
        "workspaceRoot", "workspacePath", "extensionPath", "CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_ROOT",
        "CURSOR_PLUGIN_ROOT",
    ];
    variable.form == Form::Workspace
        || (matches!(variable.form, Form::Braced | Form::Env) && NAMES.contains(&variable.name))
}

/// How much of a personal path is someone's checkout of this project.
pub fn checkout_length(cx: &ServerContext, path: &str) -> Option<usize> {
    const DEEPEST_CHECKOUT: usize = 12;
    let is_in_project = |rest: &str| path::names_a_file(rest) && cx.project.has(&format!(".{rest}"));
    let folders = path.match_indices(path::SEPARATORS).map(|(at, _)| at);
    folders.skip(2).take(DEEPEST_CHECKOUT).find(|&at| is_in_project(&path[at..]))
}

/// Whether every shell reads the word as it stands.
pub fn is_bare(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "-_./:=@,+~".contains(c))
}

fn is_relative(path: &str) -> bool {
    matches!(path::anchor(path), Anchor::Relative(_))
}

fn leading_root(value: &Text) -> Option<Text> {
    template::leading(value.raw()).filter(names_project_root).map(|root| value.slice(root.range))
}

/// The word for a script, unless the client must fill something in first or it holds a secret.
fn movable(cx: &ServerContext, launch: &Launch, word: &Text) -> Option<String> {
    let new = from_root(cx, word).filter(|_| !word.holds_secret())?;
    // The editor would rewrite it.
    let has_inner_dot = new.split(' ').skip(1).any(|inner| inner == "." || inner.starts_with("./"));
    if new.contains(['$', '%', '\\', '`']) || new.contains(char::is_control) || has_inner_dot {
        return None;
    }
    let is_script = launch.steps.iter().any(|step| step.target.as_ref().is_some_and(|it| it.span() == word.span()));
    let without_dot = new.strip_prefix("./").filter(|rest| is_script && path::names_a_file(rest));
    Some(without_dot.unwrap_or(&new).to_owned())
}

/// The word with `.` for the project's root and `~` for the home folder. `None` if a personal path stays in it.
fn from_root(cx: &ServerContext, word: &Text) -> Option<String> {
    let raw = word.raw().replace("${/}", "/").replace("${pathSeparator}", "/");
    let (flag, value) = raw.split_at(raw.find('=').filter(|_| raw.starts_with('-')).map_or(0, |sign| sign + 1));
    let (start, rest) = match template::leading(value) {
        Some(root) if names_project_root(&root) => (".", &value[root.range.end..]),
        Some(home) if home.form == Form::Home && flag.is_empty() => ("~", &value[home.range.end..]),
        _ if path::personal(value).is_some() && !cx.project.is_users() => (".", &value[checkout_length(cx, value)?..]),
        _ if value.starts_with(".\\") => ("", value),
        _ => return Some(raw),
    };
    Some(format!("{flag}{start}{}", rest.replace('\\', "/")))
}
