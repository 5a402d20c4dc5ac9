//! What the earlier words of a command line say about the next one.

use super::assignment;
use crate::syntax::Text;
use crate::values::{path, template};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Unknown,
    /// The word before this one is its flag or header.
    Value,
    Header,
    /// A user's name, perhaps with `:password`.
    Login,
    /// What follows `-p`, where that means a password.
    Password,
    /// `-ppassword`. It is sure where the program is known to join its values.
    JoinedPassword {
        is_sure: bool,
    },
    /// A line for a shell.
    Script,
    /// What a launcher fetches.
    Package,
}

#[derive(Default)]
pub struct Arguments {
    next: Role,
    /// `-p` is more often a port, a package or a project, so something has to say that it is a password.
    password_flag: Option<&'static str>,
    joins_values: bool,
    follows_joined_user: bool,
    awaits_package: bool,
    /// A user is named somewhere on the line, perhaps after the password.
    has_login: bool,
}

const LOGIN_FLAGS: [&str; 6] = ["-u", "-U", "--user", "--username", "--login", "--proxy-user"];

impl Arguments {
    /// For a line of these words, each of which must then be read in turn.
    pub fn of<'w>(words: impl Iterator<Item = &'w str> + Clone) -> Self {
        let is_login =
            |(flag, user): (&str, &str)| LOGIN_FLAGS.contains(&flag) && !is_flag(user) && !path::names_a_file(user);
        Self { has_login: words.clone().zip(words.skip(1)).any(is_login), ..Self::default() }
    }

    /// The role of `word`, which comes after the words that were read before.
    pub fn read(&mut self, word: &str) -> Role {
        let expected = std::mem::take(&mut self.next);
        let is_joined = self.password_flag.is_some_and(|flag| word.len() > flag.len() && word.starts_with(flag));
        let follows_joined_user = std::mem::replace(&mut self.follows_joined_user, is_joined_user(word));
        let is_sure =
            self.joins_values || (follows_joined_user && is_joined && word != "-port" && !is_port(&word["-p".len()..]));
        if is_joined && (is_sure || !is_long_flag(word)) {
            return Role::JoinedPassword { is_sure };
        }
        if word.starts_with("--user=") {
            self.password_flag = Some("-p");
            return Role::Login;
        }
        // A password may start with one dash.
        let is_value = matches!(expected, Role::Value | Role::Password) && !word.starts_with("--");
        if is_flag(word) {
            self.read_flag(word);
            return if is_value { Role::Value } else { Role::Unknown };
        }
        match expected {
            Role::Unknown => return self.read_operand(word),
            Role::Password if is_port(word) => return Role::Unknown,
            Role::Login if path::names_a_file(word) => return Role::Unknown,
            Role::Login => self.password_flag = Some("-p"),
            Role::Header if is_name(word.trim_end_matches(':')) => self.next = Role::Value,
            Role::Value if word == "Bearer" => self.next = Role::Value,
            // As in `cmd /c npx`.
            Role::Script if !word.contains(' ') => return self.read_operand(word),
            _ => {}
        }
        expected
    }

    fn read_flag(&mut self, flag: &str) {
        self.next = match flag {
            _ if self.password_flag.is_some_and(|known| flag.eq_ignore_ascii_case(known)) => Role::Password,
            _ if LOGIN_FLAGS.contains(&flag) => Role::Login,
            "-H" | "--header" | "--headers" => Role::Header,
            "-c" | "-lc" | "-ic" | "-Command" => Role::Script,
            "-p" | "-m" | "--from" | "--with" if self.awaits_package => Role::Package,
            "-p" if self.has_login => Role::Password,
            "--" | "-y" | "--yes" | "-q" | "--quiet" | "-i" | "-it" | "--rm" | "--init" => Role::Unknown,
            _ if flag.contains('=') => Role::Unknown,
            _ if is_joined_user(flag) => {
                self.password_flag = Some("-p");
                Role::Value
            }
            _ => Role::Value,
        };
    }

    fn read_operand(&mut self, word: &str) -> Role {
        let is_package = std::mem::take(&mut self.awaits_package);
        match path::program_name(word) {
            "npx" | "bunx" | "pnpx" | "uvx" | "dlx" | "exec" | "run" | "python" | "python3" => {
                self.awaits_package = true
            }
            "mysql" | "mariadb" => (self.password_flag, self.joins_values) = (Some("-p"), true),
            "sshpass" => self.password_flag = Some("-p"),
            "redis-cli" => self.password_flag = Some("-a"),
            "Bearer" => self.next = Role::Value,
            "c" if word == "/c" => self.next = Role::Script,
            _ if is_package => return Role::Package,
            _ => {}
        }
        Role::Unknown
    }
}

/// The words of a command line without their quotes, each with its role and the word before it.
pub fn words(line: &Text) -> impl Iterator<Item = (Text, Role, Option<Text>)> {
    let (mut rest, mut arguments, mut previous) = (line.raw(), Arguments::of(line.raw().split(' ')), None);
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        let written;
        (written, rest) = rest.split_at(assignment::word_length(rest));
        let unquoted = ['"', '\''].into_iter().find_map(|quote| written.strip_prefix(quote)?.strip_suffix(quote));
        let word = line.part(unquoted.unwrap_or(written));
        let role = arguments.read(word.raw());
        (!written.is_empty()).then(|| (word.clone(), role, previous.replace(word)))
    })
}

fn is_flag(word: &str) -> bool {
    word.starts_with('-') && is_name(word.split('=').next().unwrap_or(word))
}

/// `-uroot`, though not Go's `-url` or `-unsafe`.
fn is_joined_user(flag: &str) -> bool {
    flag.strip_prefix("-u")
        .is_some_and(|user| user.len() > 2 && !["rl", "ri", "se", "ns", "pd"].iter().any(|it| user.starts_with(it)))
}

/// Go's programs write `-port` where others write `--port`.
fn is_long_flag(word: &str) -> bool {
    word.bytes().take_while(|&byte| byte != b'=').all(|byte| byte.is_ascii_lowercase() || byte == b'-')
}

fn is_name(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'.'))
}

/// `8080`, or a container's `127.0.0.1:8080:80/tcp`.
fn is_port(word: &str) -> bool {
    let word = template::expand(word, |_| Some("0"));
    let ports = word.trim_end_matches("/tcp").trim_end_matches("/udp");
    ports.split([':', '.', '-']).all(|number| number.parse::<u16>().is_ok())
}
