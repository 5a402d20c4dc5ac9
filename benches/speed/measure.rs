//! Runs jobs in turn, so that a busy moment on the machine falls on all of them alike.

use std::fmt;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

const ROUNDS: std::ops::Range<usize> = 7..300;
const BUDGET: Duration = Duration::from_secs(2);

pub struct Job {
    program: PathBuf,
    args: String,
    folder: PathBuf,
    /// A phrase that the output must have this many times.
    planted: Option<(&'static str, usize)>,
    /// The configuration to put back before each run.
    original: Option<Vec<u8>>,
}

/// The median time and the peak memory in KiB, unless the program is not installed.
pub struct Cost(Option<(Duration, Option<u64>)>);

impl Job {
    pub fn new(program: &str, args: &str, folder: &Path) -> Self {
        // Searching the PATH would be timed too.
        let on_path = std::env::split_paths(&std::env::var_os("PATH").unwrap())
            .map(|bin| bin.join(program))
            .find(|path| path.is_file());
        Self {
            program: on_path.unwrap_or_default(),
            args: args.to_owned(),
            folder: folder.to_owned(),
            planted: None,
            original: None,
        }
    }

    /// The job as another program's last arguments.
    pub fn under(self, program: &str, args: &str) -> Self {
        let args = format!("{args} {} {}", self.program.display(), self.args);
        if self.program.is_file() { Self::new(program, &args, &self.folder) } else { self }
    }

    pub fn finding(self, phrase: &'static str, times: usize) -> Self {
        Self { planted: Some((phrase, times)), ..self }
    }

    pub fn restoring(self, restores: bool) -> Self {
        Self { original: restores.then(|| fs::read(self.folder.join(".cursor/mcp.json")).unwrap()), ..self }
    }

    fn command(&self, wrapper: &[&str]) -> Command {
        let mut words =
            wrapper.iter().map(Path::new).chain([&*self.program]).chain(self.args.split(' ').map(Path::new));
        let mut command = Command::new(words.next().unwrap());
        command
            .args(words)
            .current_dir(&self.folder)
            .env("HOME", self.folder.join("no-home"))
            .env_remove("LD_LIBRARY_PATH");
        self.restore();
        command
    }

    fn restore(&self) {
        self.original.iter().for_each(|bytes| fs::write(self.folder.join(".cursor/mcp.json"), bytes).unwrap());
    }

    /// A run that failed, or missed a fault, would be fast for the wrong reason.
    fn verify(&self) {
        let output = self.command(&[]).output().unwrap();
        let said = String::from_utf8_lossy(&output.stdout);
        assert!(matches!(output.status.code(), Some(0 | 1)) && !said.is_empty(), "{}: {output:?}", self.args);
        if let Some((phrase, times)) = self.planted {
            assert_eq!(said.matches(phrase).count(), times, "{} in {}", self.program.display(), self.folder.display());
        }
    }

    fn time(&self) -> Duration {
        let mut command = self.command(&[]);
        command.stdout(Stdio::null()).stderr(Stdio::null());
        let start = Instant::now();
        command.status().unwrap();
        start.elapsed()
    }

    fn peak_memory(&self) -> Option<u64> {
        let output = self.command(&["/usr/bin/time", "-f", "%M"]).stdout(Stdio::null()).output().ok()?;
        String::from_utf8_lossy(&output.stderr).lines().last()?.parse().ok()
    }
}

pub fn measure<const N: usize>(jobs: [Job; N]) -> [Cost; N] {
    let installed = || jobs.iter().enumerate().filter(|(_, job)| job.program.is_file());
    installed().for_each(|(_, job)| job.verify());
    let (mut times, start) = ([const { Vec::new() }; N], Instant::now());
    for _ in (0..ROUNDS.end).take_while(|round| *round < ROUNDS.start || start.elapsed() < BUDGET) {
        installed().for_each(|(index, job)| times[index].push(job.time()));
    }
    std::array::from_fn(|index| {
        times[index].sort();
        let cost = times[index].get(times[index].len() / 2).map(|median| (*median, jobs[index].peak_memory()));
        jobs[index].restore();
        Cost(cost)
    })
}

impl Cost {
    pub fn milliseconds(&self) -> Option<f64> {
        self.0.map(|(time, _)| time.as_secs_f64() * 1000.0)
    }
}

impl fmt::Display for Cost {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Some(time) = self.milliseconds() else { return out.write_str("not installed") };
        write!(out, "{time:.*} ms", usize::from(time < 10.0))?;
        self.0.and_then(|(_, memory)| memory).map_or(Ok(()), |memory| write!(out, ", {} MiB", memory.div_ceil(1024)))
    }
}
