//! An MCP server that behaves, or misbehaves, as a JSON script says.
//!
//! `mock-server SCRIPT` serves on stdio. `mock-server SCRIPT --http` serves on a loopback port, which it prints.

mod http;
mod script;

use std::fs::File;
use std::io::{self, Write};
use std::process::Command;
use std::time::Duration;
use std::{env, fs, thread};

use script::Script;
use serde_json::{Value, json};

fn main() {
    let args: Vec<String> = env::args().skip(1).collect();
    if args[0] == "--idle" {
        idle();
    }
    let script: Script = serde_json::from_slice(&fs::read(&args[0]).unwrap()).unwrap();
    if args.get(1).is_some_and(|arg| arg == "--http") {
        http::serve(&script);
    } else {
        start(&script);
        serve(&script);
    }
}

fn start(script: &Script) {
    thread::sleep(Duration::from_millis(script.delay_ms));
    script.pid_file.as_deref().inspect(|file| start_children(file));
    script.stdout.iter().for_each(|text| println!("{}", script::fill(text)));
    script.stderr.iter().for_each(|text| eprintln!("{}", script::fill(text)));
    if !script.needs.iter().all(|name| env::var_os(name).is_some()) {
        eprintln!("Error: incomplete settings");
        std::process::exit(1);
    }
    script.exit.inspect(|status| std::process::exit(*status));
    while script.floods && io::stdout().write_all(&[b'x'; 1 << 16]).is_ok() {}
}

fn serve(script: &Script) {
    let mut messages = io::stdin().lines().map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    while let Some(message) = messages.next() {
        if script.pings && message["method"] == "tools/list" {
            println!("{}", json!({ "jsonrpc": "2.0", "id": message["id"], "method": "ping" }));
            assert_eq!(messages.next().unwrap()["result"], json!({}));
        }
        script.answer(&message).inspect(|answer| println!("{answer}"));
    }
    if script.pid_file.is_some() {
        idle();
    }
}

/// All three processes hold the file open until they end, which is how a test on Windows sees that they have.
fn start_children(pid_file: &str) {
    let draft = format!("{pid_file}.part");
    let mut file = File::create(&draft).unwrap();
    let ids = [std::process::id(), spawn_idler(&file, false), spawn_idler(&file, cfg!(target_os = "linux"))];
    write!(file, "{}", json!(ids)).unwrap();
    fs::rename(draft, pid_file).unwrap();
    std::mem::forget(file);
}

fn spawn_idler(held: &File, leaves_group: bool) -> u32 {
    let mut command = Command::new(env::current_exe().unwrap());
    command.arg("--idle").stdin(held.try_clone().unwrap());
    if leaves_group {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
    }
    command.spawn().unwrap().id()
}

/// Long enough for any test, and short enough that a failed one leaves nothing for good.
fn idle() -> ! {
    thread::sleep(Duration::from_secs(120));
    std::process::exit(0);
}
