//! The admin's dry run.

use serde_json::{Value, json};

use crate::sandbox::{MCP, Run, Sandbox, command, config, servers};

const LIST: &str = "# copied\nnpx @acme/a@1.0.0\n\nhttps://a.example/mcp\na.example\nacme --key k\nuvx *\n";

fn fleet() -> Sandbox {
    let sandbox = Sandbox::plain();
    let docs = command("npx|-y|@acme/a@1.0.0");
    sandbox.write(&format!("web/{MCP}"), servers(json!({ "a": docs, "b": { "url": "https://a.example/mcp" } })));
    sandbox.write(&format!("api/{MCP}"), servers(json!({ "docs": docs, "c": command("acme|--key|${env:K}") })));
    sandbox.write("api/.mcp.json", config(command("not-cursors"))).write("~/.cursor/mcp.json", config(command("mine")));
    sandbox.git("init -q web").git("init -q api").write("list.txt", LIST);
    sandbox
}

fn entries_of(run: &Run) -> Vec<&str> {
    let mut entries: Vec<_> = run.out.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    entries.sort_unstable();
    entries
}

fn pairs(rows: &Value, first: &str, second: &str) -> Vec<String> {
    rows.as_array().unwrap().iter().map(|row| format!("{} {}", row[first], row[second]).replace('"', "")).collect()
}

#[test]
fn check_gives_each_server_a_verdict_and_reviews_the_list() {
    let sandbox = fleet();
    let report = sandbox.run("allowlist check list.txt --format json").expect(1, &[]).json();
    let verdicts = ["blocked npx -y @acme/a@1.0.0", "uncertain acme --key ${env:K}", "admitted https://a.example/mcp"];
    assert_eq!(pairs(&report["servers"], "verdict", "server"), verdicts);
    assert_eq!(report["servers"][0]["repositories"], json!(["api", "web"]));
    assert_eq!(
        pairs(&report["entries"], "line", "problem"),
        ["2 unused", "4 redundant", "5 unused", "7 too broad", "7 unused"]
    );

    let run = sandbox.run("allowlist check list.txt");
    run.expect(1, &["the entry lacks `-y`", "in 2 repositories", "Personal servers"]);
    run.expect(1, &["1 admitted", "Entries: 3 unused, 1 redundant.", "too broad"]).lacks("admitted     https");
    assert!(run.out.starts_with("blocked "));
    sandbox.run("allowlist check list.txt --all").expect(1, &["admitted     https", "unused       uvx *"]);
    assert_eq!(run.out.matches("launcher's full path").count(), 1);
}

#[test]
fn a_list_reads_the_same_however_it_was_saved() {
    let sandbox = fleet();
    let expected = sandbox.run("allowlist check list.txt").out;
    let utf16 = format!("\u{feff}{LIST}").encode_utf16().flat_map(u16::to_be_bytes).collect();
    let texts =
        [LIST.replace('\n', "\r\n"), LIST.replace('\n', "\r"), LIST.replace('\n', "  \n\t"), format!("\u{feff}{LIST}")];
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        let list = std::fs::File::open(sandbox.write("saved", bytes).path("saved")).unwrap();
        assert_eq!(Run::of(sandbox.mcpolicy("allowlist check -").stdin(list)).out, expected);
    }
}

#[test]
fn a_list_from_a_spreadsheet_reads_like_a_plain_one() {
    let sandbox = Sandbox::with(&[(
        MCP,
        &servers(json!({ "a": command("acme|--tools|a,b"), "b": { "url": "https://a.example/mcp" } })),
    )]);
    for (name, list) in [
        ("l.txt", "acme --tools a,b\nhttps://a.example/mcp"),
        ("l.csv", "\"acme --tools a,b\"\r\n\"https://a.example/mcp\"\r\n"),
        ("l.txt", "“acme --tools a,b”\n“https://a.example/mcp”"),
        ("l.txt", "Entry\nacme --tools a,b\nhttps://a.example/mcp"),
        ("l.csv", "\"acme --tools a,b\",,\n,,\nhttps://a.example/mcp,,"),
        (
            "l.csv",
            "\u{feff}Type,Entry,Why\nCommand,\"acme --tools a,b\",\"say \"\"hi\"\"\"\nURL, https://a.example/mcp ,\n",
        ),
        ("l.csv", "Our allowlist,\n,\nEntry,Why\n\"acme --tools a,b\",\nhttps://a.example/mcp,docs"),
        ("l.csv", "sep=;\nOwner;Pattern\nAda;acme --tools a,b\nBen;https://a.example/mcp"),
        ("l.txt", "Server\tCommand\tURL\na\tacme --tools a,b\t\nb\t\thttps://a.example/mcp"),
    ] {
        let run = sandbox.write(name, list).run(&format!("allowlist check {name} --all"));
        run.expect(0, &["2 admitted"]).lacks("unused");
    }
    sandbox.run("allowlist check l.txt --all").expect(0, &["https://a.example/mcp (line 3)"]);
    for (name, list, status, cause) in [
        ("l.txt", "URL,https://a.example/mcp", 2, "line 1 has several columns"),
        ("l.txt", "acme\nhttps://a.example/mcp\tdocs", 2, "line 2 has several columns"),
        ("l.csv", "https://a.example/mcp;docs", 2, "several columns"),
        ("l.txt", "https://a.example/mcp,docs", 1, "further columns"),
        ("l.csv", "Entry,Why\nacme,\"two\nlines\"", 2, "a line break"),
        ("l.xlsx", "PK\u{3}\u{4}", 2, "save it as CSV"),
    ] {
        sandbox.write(name, list).run(&format!("allowlist check {name}")).expect(status, &[cause]);
    }
}

#[test]
fn a_policy_is_checked_as_its_export() {
    let sandbox = fleet();
    sandbox.write("p.toml", "[[allow]]\npackage = 'npm:@acme/*'\n[[allow]]\nurl = 'a.example'");
    sandbox.run("allowlist check p.toml web --all").expect(0, &["2 admitted", "npm:@acme/* (line 2)"]);
    sandbox.write("p.toml", "[[allow]]\npackage = 'npm:other'");
    sandbox.run("allowlist check p.toml web").expect(1, &["2 blocked"]).lacks("allow everything");
    sandbox.write("p.toml", "[[allow]]\nurl = '*.example'\n[[deny]]\nurl = 'a.example'");
    let run = sandbox.run("allowlist check p.toml web");
    run.expect(1, &["line 4 denies it"]).lacks("add        url");
}

#[test]
fn only_the_same_servers_entry_is_nearest_and_an_expired_one_says_so() {
    let sandbox = fleet();
    sandbox.write("l.txt", "npx -y @acme/b@1.0.0\nhttps://b.example/mcp");
    sandbox.run("allowlist check l.txt web").expect(1, &["no entry names this server"]).lacks("nearest");
    sandbox.write("p.toml", "[[allow]]\nurl = 'https://a.example/mcp'\nexpires = 2020-01-31");
    sandbox.run("allowlist check p.toml web").expect(1, &["its entry expired on 2020-01-31"]);
}

#[test]
fn suggest_says_who_uses_each_server_and_what_is_wrong_with_it() {
    let sandbox = fleet();
    let entries = json!({
        "old": command("npx|-y|mcp-remote@0.1.10|https://b.example/mcp"),
        "mine": command("node|/Users/ada/a.js"),
        "blank": command("npx|-y|files@1.0.0|/path/to/folder"),
    });
    let run = sandbox.write(&format!("more/{MCP}"), servers(entries)).run("allowlist suggest");
    run.expect(1, &["# npm:@acme/a\n# Used in api and web.\nnpx -y @acme/a@1.0.0\n", "has a known vulnerability"]);
    run.expect(1, &["is a placeholder:\n#   npx -y files@1.0.0", "one person's machine:\n#   node /Users/ada/a.js"]);
    assert!(entries_of(&run).iter().all(|entry| !entry.contains("/Users") && !entry.contains("/path/to")));
}

#[test]
fn the_policy_that_suggest_writes_admits_every_clients_servers() {
    let sandbox = fleet();
    let traced = json!({ "command": "npx", "args": ["b@1.0.0"], "env": { "NODE_OPTIONS": "--require ./t.js" } });
    sandbox.write(&format!("more/{MCP}"), config(traced));
    let policy = sandbox.run("allowlist suggest --format policy");
    sandbox.write("p.toml", &policy.expect(0, &["not-cursors", "Warning: it sets NODE_OPTIONS"]).out);
    assert!(!sandbox.failing("--org-policy p.toml --user-files ignore").contains(&"server-not-allowed".to_owned()));
    sandbox.run("allowlist check p.toml").expect(0, &["0 blocked, 0 uncertain"]).lacks("unused");
}

#[test]
fn diff_shows_the_dashboard_drifting_from_the_policy() {
    let sandbox = fleet();
    sandbox.write("p.toml", "[[allow]]\npackage = 'npm:@acme/a'\n[[allow]]\nurl = 'https://new.example/mcp'");
    sandbox.write("dashboard.txt", "npx -y @acme/a@1.0.0\nhttps://old.example/mcp");
    let diff = sandbox.run("allowlist diff dashboard.txt p.toml --format json").expect(0, &[]).json();
    assert_eq!(diff["added"], json!(["https://new.example/mcp"]));
    assert_eq!(diff["removed"], json!(["https://old.example/mcp"]));
    sandbox.write("dashboard.txt", sandbox.run("allowlist export p.toml --to cursor").out);
    sandbox.run("allowlist diff dashboard.txt p.toml").expect(0, &["0 entries added and 0 removed"]);
}

#[test]
fn whatever_suggest_lists_passes_check() {
    let sandbox = fleet();
    let entries = json!({ "b": command("node|${workspaceFolder}/b.js"), "c": command("acme|--key|k") });
    sandbox.write(&format!("more/{MCP}"), servers(entries));
    let expected = ["acme --key *", "https://a.example/mcp", "node */b.js", "npx -y @acme/a@1.0.0"];
    assert_eq!(entries_of(sandbox.run("allowlist suggest").expect(0, &[])), expected);
    for option in ["", "--any-path"] {
        let list = sandbox.run(&format!("allowlist suggest {option}")).out;
        assert_eq!(list.contains("*npx"), !option.is_empty());
        sandbox.write("list.txt", list).run("allowlist check list.txt").expect(0, &["0 blocked, 0 uncertain"]);
    }
    sandbox
        .write(&format!("open/{MCP}"), servers(json!({ "a": { "url": "${env:URL}" }, "b": command("npx|${env:P}") })));
    let run = sandbox.run("allowlist suggest");
    assert_eq!(
        entries_of(run.expect(1, &["Not covered: ${env:URL} (in open)", "Not covered: npx ${env:P}"])),
        expected
    );
}

#[test]
fn diff_says_what_stops_and_starts() {
    let sandbox = fleet();
    sandbox.write("new.txt", "npx -y @acme/a@1.0.0\nacme --key k\n").write("none.txt", "");
    let changes = sandbox.run("allowlist diff list.txt new.txt --format json").expect(1, &[]).json()["changes"].clone();
    assert_eq!(pairs(&changes, "new", "repositories"), ["blocked [web]", "admitted [api,web]"]);
    sandbox.run("allowlist diff list.txt none.txt").expect(0, &["allows everything", "0 servers may stop"]);
}

#[test]
fn an_inventory_brings_in_a_developers_own_servers() {
    let sandbox = fleet();
    sandbox.write("sent/ada.json", sandbox.run("servers web --format json").out);
    for path in ["sent", "sent/ada.json"] {
        sandbox
            .run(&format!("allowlist check list.txt {path}"))
            .expect(1, &["mine", "ada (personal)"])
            .lacks("Personal servers");
    }
    sandbox.write("sent/ada.json", sandbox.read("sent/ada.json").replace("\"cursor\"", "\"other\""));
    sandbox.run("allowlist check list.txt sent").expect(2, &["`client`"]);
    sandbox
        .write("sent/ada.json", &sandbox.read("sent/ada.json")[..99])
        .run("allowlist check list.txt sent")
        .expect(2, &["damaged"]);
}

#[test]
fn a_file_that_cannot_be_read_makes_every_report_incomplete() {
    let sandbox = fleet();
    sandbox.write(&format!("web/{MCP}"), "{ broken");
    for args in ["allowlist check list.txt", "allowlist suggest", "allowlist diff list.txt list.txt", "servers"] {
        sandbox.run(args).expect(2, &["could not read web/.cursor/mcp.json"]);
    }
}
