//! Input that is huge, strange or damaged.

use serde_json::json;

use crate::sandbox::{MCP, PERMISSIONS, POLICY, Run, Sandbox, command, config};

#[test]
fn a_file_past_the_limits_is_refused_and_never_clean() {
    let sandbox = Sandbox::new();
    sandbox.write(MCP, " ".repeat((8 << 20) + 1)).run("check").expect(2, &["larger than 8 MiB"]).lacks("No problems");
    sandbox.git("add -A").run("check --staged").expect(2, &["larger than 8 MiB"]);
    for opener in ["[", "{\"a\":"] {
        sandbox.write(MCP, opener.repeat(100_000)).run("check").expect(1, &["more than 512 deep"]);
    }
    sandbox.write(POLICY, format!("a = {}", "[".repeat(100_000))).run("check").expect(2, &["mcpolicy.toml"]);
}

#[test]
fn a_megabyte_on_one_line_gives_a_short_report() {
    let entry = json!({ "note": "é ".repeat(350_000), "url": "https://a.example/sse" });
    let run = Sandbox::with(&[(MCP, &json!({ "mcpServers": { "a": entry } }).to_string())]).run("check");
    assert!(run.expect(1, &["mcp.json:1:700038]"]).out.len() < 2000);
}

#[test]
fn text_draws_a_limited_number_of_findings_and_json_has_them_all() {
    let entry = |number: u8| (number.to_string(), command(&format!("a{number}|<key>")));
    let entries: serde_json::Map<_, _> = (0..150).map(entry).collect();
    let sandbox = Sandbox::with(&[(MCP, &json!({ "mcpServers": entries }).to_string())]);
    let text = sandbox.run("check").out;
    assert_eq!((text.matches("help:").count(), text.matches("[placeholder]").count()), (100, 150));
    assert_eq!(sandbox.findings("").len(), 150);
}

#[test]
fn a_pattern_with_many_stars_is_matched_without_backtracking() {
    let policy = format!("[[allow]]\ncommand = 'x {}b'", "*a".repeat(2000));
    let sandbox = Sandbox::with(&[(POLICY, &policy), (MCP, &config(command(&format!("x|{}", "a".repeat(50_000)))))]);
    assert_eq!(sandbox.failing(""), ["server-not-allowed"]);
}

#[test]
fn it_works_with_no_home_no_git_and_a_closed_pipe() {
    let sandbox = Sandbox::with(&[(MCP, &config(command("a|<key>")))]);
    Run::of(sandbox.mcpolicy("check").env_clear()).expect(1, &["placeholder"]);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(Run::of(sandbox.mcpolicy("check").stdout(writer)).expect(1, &[]).err, "");
}

#[cfg(unix)]
#[test]
fn what_is_not_a_plain_file_inside_the_repository_is_not_read() {
    for (script, reason) in [
        ("mkfifo mcp.json", "not a regular file"),
        ("mkdir mcp.json", "a folder"),
        ("ln -s mcp.json mcp.json", "could not read"),
        ("ln -s nowhere mcp.json", "could not read"),
        ("cd ..; rm -r .cursor; ln -s nowhere .cursor", "could not read"),
        ("ln -s /dev/zero mcp.json", "outside the repository"),
        ("ln -s ../../home/private mcp.json", "outside the repository"),
    ] {
        let sandbox = Sandbox::with(&[(PERMISSIONS, "{}"), ("~/private", "{ \"PRIVATE\": ")]);
        Run::of(sandbox.program("sh").args(["-c", &format!("ln -s . loop; cd .cursor; {script}")])).expect(0, &[]);
        sandbox.run("check").expect(2, &[reason]).lacks("PRIVATE");
    }
}

#[cfg(unix)]
#[test]
fn an_env_file_outside_the_repository_is_not_read() {
    let sandbox = Sandbox::with(&[("~/.env", "PRIVATE=1")]);
    std::os::unix::fs::symlink("../home/.env", sandbox.path("link")).unwrap();
    for file in ["../home/.env", "${userHome}/.env", "link", sandbox.path("~/.env").to_str().unwrap()] {
        sandbox.write(MCP, config(json!({ "command": "a", "envFile": file })));
        sandbox.run("check").expect(1, &["env-file-not-loaded"]).lacks("PRIVATE");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_folder_whose_name_is_not_utf8_is_checked() {
    use std::os::unix::ffi::OsStrExt;
    let sandbox = Sandbox::with(&[("a/.cursor/mcp.json", &config(command("a|<key>")))]);
    std::fs::rename(sandbox.path("a"), sandbox.path("").join(std::ffi::OsStr::from_bytes(b"caf\xe9"))).unwrap();
    for args in ["", "--staged"] {
        assert_eq!(sandbox.git("add -A").findings(args)[0]["path"], "caf\u{fffd}/.cursor/mcp.json");
    }
}

#[cfg(unix)]
#[test]
fn an_unreadable_folder_makes_the_check_incomplete_unless_it_is_ignored() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::os::unix::process::CommandExt;
    let sandbox = Sandbox::with(&[("locked/x", "")]);
    let set_mode = |name, mode| std::fs::set_permissions(sandbox.path(name), PermissionsExt::from_mode(mode)).unwrap();
    let mut command = sandbox.mcpolicy("check");
    // Nothing is unreadable to root, so root runs a copy of the binary as somebody else.
    if sandbox.path("").metadata().unwrap().uid() == 0 {
        Run::of(sandbox.program("cp").args([env!("CARGO_BIN_EXE_mcpolicy"), "copy"])).expect(0, &[]);
        set_mode("..", 0o755);
        command = sandbox.program(sandbox.path("copy"));
        command.arg("check").uid(65534);
    }
    set_mode("locked", 0);
    Run::of(&mut command).expect(2, &["could not read locked: Permission denied"]);
    sandbox.write(".gitignore", "locked/\n");
    Run::of(&mut command).expect(0, &[]);
    set_mode("locked", 0o755);
}

/// Every parser of ours gets random joins of the pieces that mean something to one of them.
#[test]
fn no_mixture_of_syntax_crashes_any_command() {
    const PIECES: &[&str] = &[
        "npx", "uvx", "docker", "run", "sh", "cmd", "/c", "env", "node", "python", "mcp-remote", "pwsh", "-c", "-e",
        "-v", "-p", "-m", "--", "-", "--token", "--from", " ", " ", "=", ":", "@", "/", "\\", ".", "./", "~", "*",
        "\"", "'", "`", "$", "${", "}", "$(", ")", "%", "|", "&", ";", "<", ">", "#", ",", "[", "]", "é", "😀", "\n",
        "\u{0}", "a", "A_B", "env:", ":-", "${env:A}", "${A}", "${workspaceFolder}", "https://", "http://a.b", "/sse",
        "C:\\", "/home/a", "1.2", "Mcp(", "mcp__", "user-", "Bearer ", "path/to", "node_modules", "sk-",
        "aB3dE5gH7jK9", "password",
    ];
    let seeds = std::env::var("MCPOLICY_FUZZ_SEEDS").map_or(2, |seeds| seeds.parse().unwrap());
    for seed in 0..seeds {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut text = || (0..rng.usize(1..7)).map(|_| *rng.choice(PIECES).unwrap()).collect::<String>();
        let sandbox = Sandbox::new();
        let (mut policy, mut list) = (String::new(), String::new());
        for project in 0..120 {
            let program = PIECES[project % 13];
            let entries = json!({
                text(): { "command": program, "args": [text(), text(), text()], "env": { text(): text() }, "envFile": ".env", "cwd": text() },
                "b": { "command": program, "args": [PIECES[project % 23], PIECES[project % 17], text(), text()] },
                "c": { "url": text(), "headers": { "Authorization": text() } },
                "d": { "command": text() + &text() },
            });
            let whole = json!({ "mcpServers": entries }).to_string();
            let cut = whole.floor_char_boundary(project * 7 % whole.len());
            for (name, content) in [
                (MCP, whole.clone()),
                (".mcp.json", format!("{}{}{}", &whole[..cut], text(), &whole[cut..])),
                (PERMISSIONS, json!({ "mcpAllowlist": [text(), text()], "terminalAllowlist": [text()] }).to_string()),
                (
                    ".cursor/cli.json",
                    json!({ "permissions": { "allow": [format!("Mcp({})", text()), text()] } }).to_string(),
                ),
                (
                    ".codex/config.toml",
                    format!("[mcp_servers.a]\ncommand = {}\nargs = ['''{}''']\n{}", json!(text()), text(), text()),
                ),
                (".env", format!("{}\nA={}\n{}", text(), text(), text())),
            ] {
                sandbox.write(&format!("p{project}/{name}"), content);
            }
            let (section, key) =
                [("allow", "command"), ("allow", "url"), ("deny", "command"), ("deny", "url")][project % 4];
            policy += &format!(
                "[[{section}]]\n{key} = {}\n",
                json!(format!("{}{}b", ["", program][project / 4 % 2], text()))
            );
            // With a comma, a semicolon or a tab, it could be refused as a spreadsheet with no header.
            list += &format!("{}\n", format!("a{}", text()).replace(['\0', ',', ';', '\t'], ""));
        }
        sandbox.write("p.toml", policy).write("list.txt", list);
        for args in [
            "check --policy p.toml", "check --format sarif", "servers --format html", "allowlist check list.txt",
            "allowlist suggest", "check --diff --unsafe-fixes",
        ] {
            let run = sandbox.run(args);
            assert!(
                run.status <= 2 && !run.err.contains("panicked") && run.out.len() > 50,
                "seed {seed}, {args}: {}",
                run.err
            );
        }
        // Text draws only the first findings, so each project gets a turn of its own.
        for project in (0..120).step_by(if seeds > 2 { 1 } else { 15 }) {
            let run = sandbox.run(&format!("check p{project}"));
            assert!(run.status <= 1, "seed {seed}, p{project}: {}", run.err);
        }
        // A policy is written only for files that parse.
        for (project, name) in (0..120).flat_map(|project| [(project, ".mcp.json"), (project, ".codex/config.toml")]) {
            std::fs::remove_file(sandbox.path(&format!("p{project}/{name}"))).unwrap();
        }
        sandbox.run("init").expect(0, &["allow entries"]);
        assert!(sandbox.run("check").status <= 1, "seed {seed}: the policy from init does not load");
    }
}
