//! Standard output and standard error.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};

use super::Failure;
use crate::base::safe;
use crate::model::Severity;
use crate::report::{Style, text};

const MISTAKES_DRAWN: usize = 20;

pub fn style() -> Style {
    style_of(&io::stdout())
}

fn style_of<S: RawStream + IsTerminal>(stream: &S) -> Style {
    if !IsTerminal::is_terminal(stream) {
        return Style::default();
    }
    let width = terminal_size::terminal_size().map(|(width, _)| usize::from(width.0));
    Style { colour: AutoStream::choice(stream) != ColorChoice::Never, width: Some(width.unwrap_or(80)) }
}

/// A reader that has gone away, as `head` does, is no failure.
pub fn print(text: &str) -> Result<(), Failure> {
    let mut out = AutoStream::always(io::stdout().lock());
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::new(format!("cannot write the report: {error}")))
        }
        _ => Ok(()),
    }
}

pub fn print_aside(text: &str) {
    // With standard error closed too, only the exit status is left to say anything.
    let _ = AutoStream::always(io::stderr().lock()).write_all(text.as_bytes());
}

pub fn complain(error: &Failure) {
    let style = style_of(&io::stderr());
    let mut out = String::new();
    error.details.iter().take(MISTAKES_DRAWN).for_each(|mistake| text::draw(&mut out, mistake, style));
    let colour = style.of(Severity::Error);
    out.push_str(&format!("{colour}error{colour:#}: {}\n", safe::line(&error.message)));
    print_aside(&safe::without_commands(out));
}

/// Shows a spinner on a terminal, once `work` has taken long enough to wonder about.
pub fn with_progress<T>(message: &'static str, work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    let (finished, waiting) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let is_still_working =
                |wait| waiting.recv_timeout(Duration::from_millis(wait)) == Err(RecvTimeoutError::Timeout);
            if is_still_working(400) {
                let spinner = indicatif::ProgressBar::new_spinner();
                while is_still_working(80) {
                    spinner.set_message(format!("{message} ({} s)", spinner.elapsed().as_secs()));
                    spinner.tick();
                }
                spinner.finish_and_clear();
            }
        });
        let result = work();
        drop(finished);
        result
    })
}
