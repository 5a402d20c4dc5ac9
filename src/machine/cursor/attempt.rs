//! Reads one server's log to its final state. Levels say nothing: a healthy server's standard error is an "error".

use crate::model::machine::Ending;
use crate::model::signature;

/// As in `2027-01-02 10:31:07.123`.
const STAMP: &str = "0000-00-00 00:00:00.000";
const TO_THE_SECOND: usize = "0000-00-00 00:00:00".len();

const BEGINNINGS: [&str; 4] = [
    "connecting stdio for ", "connecting streamableHttp for ", "Starting new stdio process",
    "Creating streamableHttp transport",
];
/// These end an attempt. Once connected, the editor survives most of them.
const ERRORS: [&str; 5] =
    ["Client error", "Client closed for command", "Error connecting to ", "MCP error -32000", "MCP error -32001"];
const FAILURES: [&str; 2] = ["Connection failed: ", "Transient error connecting to "];
const NOISE: [&str; 3] = ["No server info found", "Server not yet created", "No stored tokens found"];
const STANDARD_ERROR: &str = "[McpProcess stderr]";
const STATE_CHANGE: &str = "[V2 FSM] connection:";

/// A stamped line, and the unstamped lines that follow it.
#[derive(Clone, Copy)]
pub struct Record<'t> {
    pub stamp: &'t str,
    is_info: bool,
    pub text: &'t str,
}

pub struct LastAttempt<'t> {
    pub time: &'t str,
    pub ending: Ending,
    /// Secrets included.
    pub words: Vec<&'t str>,
}

/// What comes before the first stamp is the rest of a record that was cut, and is left out.
pub fn records(log: &str) -> Vec<Record<'_>> {
    let line_starts = std::iter::once(0).chain(log.match_indices('\n').map(|(end, _)| end + 1));
    let mut starts: Vec<_> = line_starts.filter(|&start| is_stamped(&log[start..])).collect();
    starts.push(log.len());
    let records = starts.windows(2).filter_map(|bounds| {
        let (stamp, rest) = log[bounds[0]..bounds[1]].split_at(STAMP.len());
        let (level, text) = rest.strip_prefix(" [")?.split_once(']')?;
        Some(Record { stamp, is_info: !matches!(level, "warning" | "error"), text: text.trim() })
    });
    records.collect()
}

fn is_stamped(line: &str) -> bool {
    let fits = |(byte, shape): (u8, u8)| if shape == b'0' { byte.is_ascii_digit() } else { byte == shape };
    line.bytes().zip(STAMP.bytes()).all(fits) && line.get(STAMP.len()..).is_some_and(|rest| rest.starts_with(" ["))
}

/// `None` if no line is known to speak of a connection.
pub fn last<'t>(records: &[Record<'t>]) -> Option<LastAttempt<'t>> {
    // Where the editor logs its own state, no error line need be guessed from.
    let has_states = records.iter().any(|record| record.text.starts_with(STATE_CHANGE));
    let (mut last, mut words) = (None::<(&str, Ending)>, Vec::new());
    for record in records {
        let before = last.map(|(_, ending)| ending);
        if let Some(ending) = record.ending(before, has_states) {
            if ending == Ending::Open && before != Some(Ending::Open) {
                words.clear();
            }
            last = Some((record.stamp, ending));
        }
        if record.is_telling() {
            words.push(record.text.strip_prefix(STANDARD_ERROR).unwrap_or(record.text));
        }
    }
    last.map(|(stamp, ending)| LastAttempt { time: &stamp[..TO_THE_SECOND], ending, words })
}

impl Record<'_> {
    /// The state after this record, if it speaks of that.
    fn ending(&self, before: Option<Ending>, has_states: bool) -> Option<Ending> {
        let line = self.text.lines().next().filter(|line| !line.starts_with(STANDARD_ERROR))?;
        let line = line.strip_prefix("[V2] ").unwrap_or(line);
        let starts = |list: &[&str]| list.iter().any(|start| line.starts_with(start));
        let is_up = matches!(before, Some(Ending::Connected { .. } | Ending::Empty));
        let up = before.filter(|_| is_up).or(Some(Ending::Connected { tools: None }));
        let down = before.filter(|it| *it == Ending::NeedsSignIn).or(Some(Ending::Failed));

        if let Some(change) = line.strip_prefix(STATE_CHANGE) {
            return match change.rsplit_once("-> conn=")?.1.split(',').next()? {
                "connecting" => Some(Ending::Open),
                "connected" => up,
                "failed" => down,
                _ => None,
            };
        } else if let Some(result) = line.strip_prefix("CreateClient completed") {
            return match result {
                _ if result.contains("needsAuth") => Some(Ending::NeedsSignIn),
                _ if result.contains("connected: true") => up,
                _ => down,
            };
        } else if self.is_info && starts(&BEGINNINGS) {
            return Some(Ending::Open);
        } else if self.is_info && line.starts_with("Successfully connected to ") {
            return up;
        } else if let Some(counts) = offerings(line).filter(|_| self.is_info) {
            return match counts[..] {
                // The editor also counts nothing for a server that it could not reach.
                [0, ..] if !is_up && before.is_some_and(|it| it != Ending::Open) => None,
                [0, 0, 0] => Some(Ending::Empty),
                _ => Some(Ending::Connected { tools: counts.first().copied() }),
            };
        }
        let has_failed = (starts(&FAILURES) && !(is_up && has_states)) || (starts(&ERRORS) && !is_up);
        down.filter(|_| has_failed || signature::is_failure(line))
    }

    fn is_telling(&self) -> bool {
        let is_noise = self.text.starts_with(STATE_CHANGE) || NOISE.iter().any(|noise| self.text.contains(noise));
        !is_noise && (!self.is_info || signature::is_failure(self.text))
    }
}

/// The numbers in `Found 2 tools, 0 prompts, and 0 resources`. Older builds count only the tools.
fn offerings(line: &str) -> Option<Vec<usize>> {
    let (_, counts) = line.split_once("Found ")?;
    counts.split(' ').nth(1).filter(|noun| noun.starts_with("tools"))?;
    let mut counts: Vec<_> = counts.split(' ').filter_map(|word| word.parse().ok()).collect();
    counts.first()?;
    counts.resize(3, 0);
    Some(counts)
}
