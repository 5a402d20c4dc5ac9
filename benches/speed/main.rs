//! Times whole processes on generated inputs: `cargo bench`, or `cargo bench -- peers` for one table.
//!
//! Each peer is compared if it is on the PATH. Peak memory needs GNU time at /usr/bin/time.

mod lsp;
mod measure;
mod slow_server;
mod workloads;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use measure::{Cost, Job, measure};

/// A copy, as an installer makes and as the peers are. The linker's own file starts a tenth more slowly.
static MCPOLICY: LazyLock<String> = LazyLock::new(|| {
    let built = Path::new(env!("CARGO_BIN_EXE_mcpolicy"));
    let copy = Path::new(env!("CARGO_TARGET_TMPDIR")).join(built.file_name().unwrap());
    std::fs::copy(built, &copy).unwrap();
    copy.display().to_string()
});
const FIND: &str = ". -path */.cursor/mcp.json";

/// Written once, and kept for later runs.
fn input(name: &str, generate: impl FnOnce(&Path)) -> PathBuf {
    // Outside this repository, whose ignore rules and policy would otherwise apply.
    let folder = std::env::temp_dir().join("mcpolicy-bench");
    let (root, finished) = (folder.join(name), folder.join(format!("{name}.done")));
    if !finished.exists() {
        generate(&root);
        workloads::write(&finished, "");
    }
    root
}

fn fleet(projects: usize) -> PathBuf {
    input(&format!("fleet-{projects}"), |root| workloads::fleet(root, projects))
}

fn one_file(servers: usize) -> PathBuf {
    input(&format!("file-{servers}"), |root| workloads::project(root, 0..servers, |number| number % 10 == 0))
}

fn repository(files: usize) -> PathBuf {
    input(&format!("repository-{files}"), |root| {
        workloads::monorepo(root, files);
        workloads::commit(root);
    })
}

fn all_faulty(servers: usize) -> PathBuf {
    input(&format!("faulty-{servers}"), |root| workloads::all_faulty(root, servers))
}

fn bare_fleet(repositories: usize) -> PathBuf {
    input(&format!("bare-{repositories}"), |root| workloads::bare_fleet(root, repositories))
}

fn list(count: usize) -> String {
    let lines: String = workloads::entries(count).map(|(_, entry)| entry + "\n").collect();
    input(&format!("entries-{count}"), |path| workloads::write(path, lines)).display().to_string()
}

fn policy(count: usize) -> String {
    let tables: String =
        workloads::entries(count).map(|(key, entry)| format!("[[allow]]\n{key} = \"{entry}\"\n")).collect();
    input(&format!("allows-{count}"), |path| workloads::write(path, tables)).display().to_string()
}

fn denials(count: usize) -> String {
    let table = |number| match number % 3 {
        0 => format!("[[deny]]\npackage = 'npm:@other/mcp-{number}'\n"),
        1 => format!("[[deny]]\ncommand = '*other-{number}*'\n"),
        _ => format!("[[deny]]\nurl = 'https://other{number}.example.com/*'\n"),
    };
    let tables: String = (0..count).map(table).collect();
    input(&format!("denies-{count}"), |path| workloads::write(path, tables)).display().to_string()
}

fn peers() {
    println!(
        "\n| Input | mcpolicy | as JSON | agnix | mcp-config-check | Lead | `find` |\n|---|---|---|---|---|---|---|"
    );
    for (name, root, planted) in [
        ("one project", input("typical", |root| workloads::project(root, 0..6, |_| false)), 0),
        ("1,000 projects", fleet(1000), 100),
        ("one file of 5,000 servers", one_file(5000), 500),
        ("100,000 files, 20 configs", input("monorepo", |root| workloads::monorepo(root, 100_000)), 20),
    ] {
        let ours = Job::new(&MCPOLICY, "check", &root).finding("warning[insecure-url]", planted);
        let as_json = Job::new(&MCPOLICY, "check --format json", &root).finding("\"insecure-url\"", planted);
        let agnix = Job::new("agnix", "--target cursor .", &root).finding("insecure HTTP", planted);
        // It cannot search a folder.
        let simple = match root.join(".cursor").exists() {
            true => Job::new("mcp-config-check", ".cursor/mcp.json", &root),
            false => Job::new("mcp-config-check", "{} +", &root).under("find", &format!("{FIND} -exec")),
        };
        let find = Job::new("find", FIND, &root);
        let [ours, as_json, agnix, simple, find] =
            measure([ours, as_json, agnix, simple.finding("E022", planted), find]);
        let fastest = [&agnix, &simple].into_iter().filter_map(Cost::milliseconds).reduce(f64::min);
        let lead =
            fastest.zip(ours.milliseconds()).map_or(String::new(), |(theirs, ours)| format!("{:.1}x", theirs / ours));
        println!("| {name} | {ours} | {as_json} | {agnix} | {simple} | {lead} | {find} |");
    }
}

fn commands() {
    let [lists, policies, denies] = [list, policy, denials].map(|write| [100, 1000].map(write));
    let fleets = ("1,000 projects", [fleet(100), fleet(1000)]);
    let files = ("5,000 servers", [one_file(500), one_file(5000)]);
    let faulty = ("5,000 servers, 25,000 findings", [all_faulty(500), all_faulty(5000)]);
    let repositories = ("100,000 files", [repository(10_000), repository(100_000)]);
    let bare = ("2,000 bare repositories", [bare_fleet(200), bare_fleet(2000)]);
    println!("\n| Command | Input | A tenth of it | All of it |\n|---|---|---|---|");
    let row = |label: &str, args: [&str; 2], (name, roots): &(&str, [PathBuf; 2])| {
        let job = |size: usize| Job::new(&MCPOLICY, args[size], &roots[size]).restoring(label.contains("--fix"));
        let [small, large] = measure([job(0), job(1)]);
        println!("| `{label}` | {name} | {small} | {large} |");
    };
    for (args, inputs) in [
        ("check", &faulty),
        ("check --format json", &faulty),
        ("check --format sarif", &faulty),
        ("check --format github", &faulty),
        ("check --format gitlab", &faulty),
        ("check --format markdown", &faulty),
        ("check --diff", &faulty),
        ("check --fix", &faulty),
        ("check --staged", &repositories),
        ("check --staged --since HEAD", &repositories),
        ("check --rev HEAD", &repositories),
        ("check --since HEAD", &repositories),
        ("servers", &files),
        ("servers", &fleets),
        ("servers --format json", &fleets),
        ("servers --format csv", &fleets),
        ("servers --format html", &fleets),
        ("servers --rev HEAD", &bare),
        ("allowlist suggest", &fleets),
        ("doctor --home tools", &files),
    ] {
        row(args, [args; 2], inputs);
    }
    let both = ("1,000 entries, 1,000 projects", fleets.1);
    for label in [
        "allowlist check LIST", "allowlist diff LIST LIST", "allowlist export --to cursor POLICY",
        "servers --policy POLICY", "check --policy POLICY", "check --policy DENIES",
    ] {
        let [few, many] = [0, 1].map(|size| {
            label.replace("LIST", &lists[size]).replace("POLICY", &policies[size]).replace("DENIES", &denies[size])
        });
        row(label, [&few, &many], &both);
    }
}

fn probe() {
    let job = |servers| {
        // Written afresh, since it names this program.
        let root = input(&format!("slow-{servers}"), |_| ());
        workloads::slow_servers(&root, servers);
        Job::new(&MCPOLICY, "probe --yes --format json", &root).finding("\"stage\": \"tools\"", servers)
    };
    let [one, ten] = measure([job(1), job(10)]);
    println!("\n| Command | One server | Ten servers |\n|---|---|---|\n| `probe` | {one} | {ten} |");
}

fn main() {
    if std::env::args().any(|arg| arg == slow_server::FLAG) {
        return slow_server::serve();
    }
    let wanted: Vec<_> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    for (name, table) in [("peers", peers as fn()), ("commands", commands), ("probe", probe), ("lsp", lsp::tables)] {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            table();
        }
    }
}
