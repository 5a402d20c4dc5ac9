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
fn a_policy_counts_only_its_commands_and_urls() {
    let sandbox = fleet();
    sandbox.write("p.toml", "[[allow]]\npackage = 'npm:@acme/*'\n[[allow]]\nurl = 'a.example'");
    sandbox.run("allowlist check p.toml web").expect(1, &["1 admitted, 1 blocked", "1 package entry left out"]);
    sandbox.write("p.toml", "[[allow]]\npackage = 'npm:@acme/*'");
    sandbox.run("allowlist check p.toml web").expect(1, &["2 blocked"]).lacks("allow everything");
}

#[test]
fn whatever_suggest_lists_passes_check() {
    let sandbox = fleet();
    let entries = json!({ "a": command("node|/Users/ada/a.js"), "b": command("node|${workspaceFolder}/b.js"), "c": command("acme|--key|k") });
    sandbox.write(&format!("more/{MCP}"), servers(entries));
    let expected = "acme --key *\nnode */b.js\nnode /Users/*/a.js\nnpx -y @acme/a@1.0.0\nhttps://a.example/mcp\n";
    assert_eq!(sandbox.run("allowlist suggest").expect(0, &[]).out, expected);
    for option in ["", "--any-path"] {
        let list = sandbox.run(&format!("allowlist suggest {option}")).out;
        assert_eq!(list.contains("*npx"), !option.is_empty());
        sandbox.write("list.txt", list).run("allowlist check list.txt").expect(0, &["0 blocked, 0 uncertain"]);
    }
    sandbox
        .write(&format!("open/{MCP}"), servers(json!({ "a": { "url": "${env:URL}" }, "b": command("npx|${env:P}") })));
    let run = sandbox.run("allowlist suggest");
    assert_eq!(run.expect(1, &["Not covered: ${env:URL} (in open)", "Not covered: npx ${env:P}"]).out, expected);
}

#[test]
fn diff_says_what_stops_and_starts() {
    let sandbox = fleet();
    sandbox.write("new.txt", "npx -y @acme/a@1.0.0\nacme --key k\n").write("none.txt", "");
    let changes = sandbox.run("allowlist diff list.txt new.txt --format json").expect(1, &[]).json()["changes"].clone();
    assert_eq!(pairs(&changes, "new", "repositories"), ["blocked [web]", "admitted [api,web]"]);
    sandbox.run("allowlist diff list.txt none.txt").expect(0, &["allows everything", "0 would or may stop"]);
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
