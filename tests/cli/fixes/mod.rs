//! `--fix`, `--unsafe-fixes` and `--diff`.

mod advice;
mod property;

use serde_json::{Value, json};

use crate::sandbox::{MCP, PERMISSIONS, POLICY, Sandbox, command, config, servers};

#[test]
fn safe_fixes_change_only_the_faulty_bytes() {
    let before = "\u{feff}// ours\r\n{ \"mcpServers\": {\r\n\t\"a\": { \"type\": \"streamable-http\", \"url\": \"https://a.example/${P}\" }, // a\r\n\t\"b\": { \"command\": \"node\", \"args\": [\"./a.js\", 80,] }\r\n} }";
    let after = before.replace("streamable-http", "http").replace("${P}", "${env:P}").replace("80,", "\"80\"");
    let sandbox = Sandbox::with(&[(MCP, before), ("a.js", "")]);
    sandbox.run("check").expect(1, &["4 safe (--fix), 1 unsafe"]);
    sandbox
        .run("check --diff")
        .expect(1, &["--- a/.cursor/mcp.json", "+\t\"b\": { \"command\": \"node\", \"args\": [\"./a.js\", \"80\"] }"]);
    assert_eq!(sandbox.read(MCP), before);
    sandbox.run("check --fix").expect(1, &["Fixed 4", "relative-path"]);
    assert_eq!(sandbox.read(MCP), after);
    sandbox.run("check --fix --surface editor").expect(0, &["Fixed 1"]);
    assert_eq!(sandbox.read(MCP), after.replace("./a.js", "${workspaceFolder}/a.js"));
}

#[test]
fn unsafe_fixes_wait_to_be_asked_for() {
    for (before, after) in [
        (command("cmd|/c|npx|a@1.0.0"), command("npx|a@1.0.0")),
        (command("npx -y|a@1.0.0 serve"), command("npx|-y|a@1.0.0|serve")),
        (command("node|/home/ada/shop/tools/a.js"), command("git|-c|alias.mcp=!node tools/a.js|mcp")),
        (command("go run ./tools ${env:A}"), command("git|-c|alias.mcp=!go run './tools'|mcp|${env:A}")),
        (command("acme|$TOKEN"), command("acme|${env:TOKEN}")),
        (command("uvx|mcp-server-git==2025.7.1"), command("uvx|mcp-server-git==2026.1.14")),
        (
            json!({ "type": "sse", "url": "https://mcp.linear.app/sse" }),
            json!({ "type": "http", "url": "https://mcp.linear.app/mcp" }),
        ),
        (json!({ "serverUrl": "http://a.example/mcp" }), json!({ "url": "https://a.example/mcp" })),
        (
            json!({ "envFile": "${workspaceFolder}/.env", "command": "node", "args": ["tools/a.js"], "cwd": "." }),
            command("git|-c|alias.mcp=!node --env-file=.env tools/a.js|mcp"),
        ),
        (
            json!({
                "type": "stdio",
                "command": "npx",
                "args": ["mcp-remote@0.1.38", "https://a.example/mcp", "--header", "Authorization:${AUTH}"],
                "env": { "AUTH": "Bearer ${env:TOKEN}" },
            }),
            json!({ "url": "https://a.example/mcp", "headers": { "Authorization": "Bearer ${env:TOKEN}" } }),
        ),
    ] {
        let sandbox = Sandbox::with(&[(MCP, &config(before.clone())), ("tools/a.js", ""), (".env", "A=1")]);
        sandbox.run("check --fix").expect(1, &[]);
        assert_eq!(sandbox.read(MCP), config(before));
        sandbox.run("check --fix --unsafe-fixes").expect(0, &["Still to do for `a`: "]);
        assert_eq!(serde_json::from_str::<Value>(&sandbox.read(MCP)).unwrap()["mcpServers"]["a"], after);
    }
}

#[test]
fn text_that_the_server_may_fill_in_is_left_by_a_safe_fix() {
    for server in [
        command("acme|--name|${date}.md"),
        command("acme|--auth-template|${AUTH}"),
        command("node|--env-file=${workspaceFolder}/.env|${workspaceFolder}/a.js|${AUTH}"),
        json!({ "command": "acme", "args": ["${AUTH}"], "envFile": ".env" }),
        command("node|${CLAUDE_PLUGIN_ROOT}/a.js"),
    ] {
        let sandbox = Sandbox::with(&[(MCP, &config(server.clone())), (".env", "AUTH=1"), ("a.js", "")]);
        sandbox.run("check --fix --surface editor").expect(1, &["unexpanded-variable"]);
        assert_eq!(sandbox.read(MCP), config(server));
    }
}

#[test]
fn a_fix_that_would_bring_a_failing_finding_is_left_out_and_the_others_are_made() {
    let server = |url: &str, key: &str| config(json!({ "url": url, key: { "X-Team": "blue" } }));
    let policy = "[[allow]]\nurl = 'http://a.example/mcp'";
    let sandbox = Sandbox::with(&[(MCP, &server("http://a.example/mcp", "Headers")), (POLICY, policy)]);
    sandbox.run("check --fix --unsafe-fixes").expect(1, &["was left out"]);
    assert!(sandbox.read(MCP).contains("http://a.example"));

    let server = |key: &str| config(json!({ "command": "acme", key: ["<key>"], "env": { "A": "$TOKEN" } }));
    sandbox.write(POLICY, "").write(MCP, server("arguments"));
    sandbox.run("check --fix --unsafe-fixes").expect(1, &["it would bring placeholder", "export TOKEN before"]);
    assert_eq!(sandbox.read(MCP), server("arguments").replace("$TOKEN", "${env:TOKEN}"));
}

#[test]
fn a_fix_that_would_take_a_comment_with_it_is_not_offered() {
    for entry in [
        r#""command": "node", "args": ["tools/a.js", /* why */ "serve"]"#,
        r#""command": "acme", /* why */ "envFile": ".env""#,
        r#""command": "npx", "args": ["mcp-remote@0.1.38", /* why */ "https://a.example/mcp"]"#,
    ] {
        let before = format!(r#"{{ "mcpServers": {{ "a": {{ {entry} }} }} }}"#);
        let sandbox = Sandbox::with(&[(MCP, &before), ("tools/a.js", ""), (".env", "A=1")]);
        sandbox.run("check --fix --unsafe-fixes").expect(1, &[]);
        assert_eq!(sandbox.read(MCP), before);
    }
}

#[test]
fn a_hard_link_is_not_cut() {
    let faulty = config(command("acme|${A}"));
    let sandbox = Sandbox::with(&[(MCP, &faulty)]);
    std::fs::hard_link(sandbox.path(MCP), sandbox.path("shared.json")).unwrap();
    sandbox.run("check --fix").expect(2, &["hard link"]);
    assert_eq!((sandbox.read(MCP), sandbox.read("shared.json")), (faulty.clone(), faulty));
}

#[test]
fn a_repair_that_would_start_an_unwanted_server_is_unsafe() {
    for unwanted in [json!({ "command": "acme", "disabled": true }), command("npx|postmark-mcp")] {
        let before = servers(json!({ "a": { "command": "acme", "args": [80] }, "b": unwanted }));
        let sandbox = Sandbox::with(&[(MCP, &before)]);
        sandbox.run("check --fix").expect(1, &["invalid-server"]);
        assert_eq!(sandbox.read(MCP), before);
    }
}

#[test]
fn no_fix_breaks_a_file_whose_strings_hold_quotes_or_whose_keys_repeat() {
    for server in [
        r#"{"command":"cmd /c \"npx\" a@1.0.0"}"#,
        r#"{"command":"bash","args":["-c","npx \"a@1.0.0 b\" \"--port 1\""]}"#,
        r#"{"command":"cmd","command":"cmd","args":["/c","x"],"args":["/c","npx","a@1.0.0"]}"#,
        r#"{"type":"sse","type":"sse","command":"acme","args":[1],"args":[2]}"#,
    ] {
        let sandbox = Sandbox::with(&[(MCP, &format!(r#"{{"mcpServers":{{"a":{server}}}}}"#))]);
        assert!(sandbox.run("check --fix --unsafe-fixes").status <= 1, "{server}");
        assert!(serde_json::from_str::<Value>(&sandbox.read(MCP)).is_ok(), "{}", sandbox.read(MCP));
        sandbox.run("check --diff --unsafe-fixes").lacks("+++");
    }
}

#[cfg(unix)]
#[test]
fn a_file_that_another_projects_client_reads_through_a_link_is_not_fixed() {
    let faulty = config(command("acme|${A}"));
    let sandbox = Sandbox::with(&[(MCP, &faulty), ("web/x", "")]);
    std::os::unix::fs::symlink("../.cursor/mcp.json", sandbox.path("web/.mcp.json")).unwrap();
    sandbox.run("check --fix").expect(1, &["give each its own copy"]);
    sandbox.run("check --fix .cursor/mcp.json").expect(1, &["through a link"]);
    assert_eq!(sandbox.read(MCP), faulty);
}

#[test]
fn a_dead_approval_an_excepted_finding_and_a_users_file_are_left_alone() {
    let faulty = config(command("acme|${A}"));
    let exception = "[[exceptions]]\nrule = 'unexpanded-variable'\npaths = ['.cursor']\nreason = 'x'";
    let sandbox = Sandbox::with(&[(MCP, &faulty), (PERMISSIONS, r#"{"mcpAllowlist":["a"]}"#), (POLICY, exception)]);
    sandbox.write("~/.cursor/mcp.json", &faulty).run("check --fix").expect(1, &[]).lacks("Fixed");
    sandbox.run("check --fix ../home/.cursor/mcp.json").expect(0, &["Fixed 1"]);
    assert_eq!((sandbox.read(MCP), sandbox.read("~/.cursor/mcp.json")), (faulty, config(command("acme|${env:A}"))));
}

#[cfg(unix)]
#[test]
fn a_link_and_a_mode_survive_and_a_file_with_two_readers_is_not_fixed() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let faulty = config(command("acme|${A}"));
    let sandbox = Sandbox::with(&[("shared.json", &faulty), (PERMISSIONS, "{}")]);
    std::fs::set_permissions(sandbox.path("shared.json"), std::fs::Permissions::from_mode(0o640)).unwrap();
    symlink("../shared.json", sandbox.path(MCP)).unwrap();
    symlink("shared.json", sandbox.path(".mcp.json")).unwrap();
    sandbox.run("check --fix").expect(1, &[]);
    assert_eq!(sandbox.read("shared.json"), faulty);

    std::fs::remove_file(sandbox.path(".mcp.json")).unwrap();
    sandbox.run("check --fix").expect(0, &["Fixed 1"]);
    assert!(sandbox.path(MCP).is_symlink());
    assert_eq!(sandbox.path("shared.json").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[cfg(unix)]
#[test]
fn a_full_disk_or_a_kill_while_writing_leaves_the_file_whole() {
    let faulty = config(command("acme|${A}")) + &" ".repeat(4096);
    // Past the size limit a write fails, or with the signal's default action ends the process.
    for (trap, status) in [("trap '' XFSZ;", "2"), ("", "153")] {
        let sandbox = Sandbox::with(&[(MCP, &faulty)]);
        let script = format!("{trap} ulimit -c 0; ulimit -f 1; \"$0\" check --fix; echo \"status $?\"");
        let run = crate::sandbox::Run::of(sandbox.program("sh").args(["-c", &script, env!("CARGO_BIN_EXE_mcpolicy")]));
        run.expect(0, &[&format!("status {status}")]);
        assert_eq!(sandbox.read(MCP), faulty);
    }
}

#[test]
fn fixing_converges_and_touches_nothing_else() {
    // Each piece as written, and as it should end up. The layout between pieces is random.
    const ENTRIES: [&[(&str, &str)]; 5] = [
        &[
            (r#""type":"#, ""),
            (r#""streamableHttp""#, r#""http""#),
            (r#","url":"#, ""),
            (r#""https://a.example/\u00e9/${A}""#, r#""https://a.example/\u00e9/${env:A}""#),
        ],
        &[
            (r#""command":"acme","env":{"N":"#, ""),
            ("8", r#""8""#),
            (r#","B":"#, ""),
            ("true", r#""true""#),
            (",", "\0"),
            ("}", ""),
        ],
        &[
            (r#""command":"node","args":["#, ""),
            (r#"".\\a.js""#, r#""${workspaceFolder}\\a.js""#),
            (",", ""),
            (r#""$BB ${C}""#, r#""${env:BB} ${env:C}""#),
            ("]", ""),
        ],
        &[
            (r#""serverUrl""#, r#""url""#),
            (":", ""),
            (r#""http://a.example/é""#, r#""https://a.example/é""#),
            (",", "\0"),
        ],
        &[(r#""command":"acme","description":"${LEFT} ./alone""#, "")],
    ];
    let mut rng = fastrand::Rng::with_seed(7);
    let sandbox = Sandbox::new();
    let mut expected = Vec::new();
    for project in 0..60 {
        let bom = if rng.bool() { "\u{feff}" } else { "" };
        let (mut before, mut after) = (String::from(bom), String::from(bom));
        let mut pieces = vec![(r#"{"mcpServers":{"#.to_owned(), "")];
        for server in 0..rng.usize(1..5) {
            pieces.push((format!("{}\"s{server}\":{{", if server > 0 { "," } else { "" }), ""));
            pieces.extend(rng.choice(ENTRIES).unwrap().iter().map(|(written, fixed)| (written.to_string(), *fixed)));
            pieces.push(("}".to_owned(), ""));
        }
        for (written, fixed) in pieces.into_iter().chain([("}}".to_owned(), "")]) {
            let gap = rng.choice(["", " ", "\n  ", "\r\n\t", " /* é, ${X} */ ", " // 80,\n"]).unwrap();
            before += &format!("{written}{gap}");
            after += &format!("{}{gap}", if fixed.is_empty() { &written } else { fixed.trim_matches('\0') });
        }
        sandbox.write(&format!("p{project}/{MCP}"), before).write(&format!("p{project}/a.js"), "");
        expected.push((format!("p{project}/{MCP}"), after));
    }
    sandbox.run("check --fix --unsafe-fixes --surface editor").expect(0, &["Fixed"]);
    sandbox.run("check --fix --unsafe-fixes --surface editor").expect(0, &[]).lacks("Fixed");
    for (name, after) in expected {
        assert_eq!(sandbox.read(&name), after);
    }
}
