//! Values on their way to the server: through shells, wrappers, containers and bridges.

use serde_json::{Value, json};

use crate::sandbox::{MCP, POLICY, Sandbox, command, config, servers};

const CLAUDE: &str = ".mcp.json";
const VSCODE: &str = ".vscode/mcp.json";

fn with(mut server: Value, key: &str, value: Value) -> Value {
    server[key] = value;
    server
}

/// The command line, with a token in `env` as Claude Code writes it.
fn with_token(line: &str) -> Value {
    with(command(line), "env", json!({ "NOTES_TOKEN": "${NOTES_TOKEN}" }))
}

fn project(path: &str, entries: &[Value]) -> Sandbox {
    let named = entries.iter().enumerate().map(|(index, entry)| (format!("s{index}"), entry.clone()));
    let text = servers(Value::Object(named.collect()));
    Sandbox::with(&[
        (path, &if path == VSCODE { text.replace("mcpServers", "servers") } else { text }),
        (POLICY, "[rules]\nunpinned-package = \"off\"\nplatform-specific-command = \"off\"\nrelative-path = \"off\""),
        ("package.json", r#"{ "scripts": { "serve": "node a.js" } }"#),
        ("tools/a.js", ""),
        (".gitignore", "*.env\n"),
        ("plain.env", "NOTES_URL=https://notes.example\n"),
        ("quoted.env", "# A=\"b\"\nNOTES_URL=\"https://notes.example\"\n"),
        ("vault.env", "NOTES_TOKEN=op://team/notes/token\n"),
        ("a.js", ""),
    ])
}

/// Each entry has one finding, with this rule, severity and text.
#[track_caller]
fn expect(path: &str, cases: &[(&str, &str, Value)]) {
    let entries: Vec<_> = cases.iter().map(|(.., entry)| entry.clone()).collect();
    let findings = project(path, &entries).findings("");
    for (index, (kind, words, entry)) in cases.iter().enumerate() {
        let own = findings.iter().filter(|finding| finding["server"] == format!("s{index}"));
        let said: Vec<_> =
            own.map(|it| format!("{} {}: {} {}", it["severity"], it["rule"], it["message"], it["help"])).collect();
        let is_right = matches!(&said[..], [one] if one.replace('"', "").starts_with(kind) && one.contains(words));
        assert!(is_right, "{entry}\nwanted {kind} with {words}, got {said:#?}");
    }
}

#[track_caller]
fn expect_nothing(path: &str, entries: &[Value]) {
    let findings = project(path, entries).findings("");
    let own = findings.iter().filter(|finding| finding["rule"] != "duplicate-server");
    let said: Vec<_> = own.map(|it| format!("{} {}: {}", it["server"], it["rule"], it["message"])).collect();
    assert_eq!(said, [""; 0]);
}

#[test]
fn what_is_defined_must_arrive() {
    const LOST: &str = "warning missing-environment";
    expect(
        CLAUDE,
        &[
            (LOST, "`-e NOTES_TOKEN`", with_token("docker|run|-i|acme/a:1")),
            (LOST, "NOTES_TOKEN does not reach", with_token("podman|exec|-i|notes|serve")),
            (LOST, "the container", with_token("op|run|--|docker|run|-i|-e|OTHER|acme/a:1")),
            (LOST, "the container", with_token("cmd|/c|docker|run|-i|acme/a:1")),
            (LOST, "WSLENV", with_token("wsl|npx|a")),
            ("note missing-environment", "the other machine", with_token("ssh|host|serve")),
            (LOST, "no header sends NOTES_TOKEN", with_token("npx|mcp-remote|https://a.example/mcp")),
        ],
    );
    let from_file = with(command("docker|run|-i|acme/a:1"), "envFile", json!("${workspaceFolder}/plain.env"));
    expect(VSCODE, &[(LOST, "--env-file", from_file)]);
    expect_nothing(
        CLAUDE,
        &[
            with_token("docker|run|-i|-e|NOTES_TOKEN|acme/a:1"),
            with_token("docker|run|-i|-eNOTES_TOKEN|acme/a:1"),
            with_token("docker|run|-i|--env=NOTES_TOKEN|acme/a:1"),
            with_token("sh|-c|docker run -i -e TOKEN=$NOTES_TOKEN acme/a:1"),
            with_token("docker|compose|run|-T|notes"),
            with_token("docker|mcp|gateway|run"),
            with_token("with-secrets|docker|run|-i|acme/a:1"),
            with_token("npx|mcp-remote|https://a.example/mcp|--header|Authorization: Bearer ${NOTES_TOKEN}"),
            with(command("wsl|npx|a"), "env", json!({ "A_TOKEN": "${A_TOKEN}", "WSLENV": "A_TOKEN/u" })),
            with(
                command("docker|run|-i|acme/a:1"),
                "env",
                json!({ "DOCKER_API_VERSION": "1.44", "https_proxy": "http://p:1" }),
            ),
            with(command("npx|mcp-remote|https://b.example/mcp"), "env", json!({ "NPM_TOKEN": "${NPM_TOKEN}" })),
        ],
    );
}

#[test]
fn what_is_used_must_be_defined() {
    const UNDEFINED: &str = "warning missing-environment";
    let in_vault = |line| with(command(line), "env", json!({ "NOTES_TOKEN": "op://team/notes/token" }));
    let from_file = |line| with(command(line), "envFile", json!("${workspaceFolder}/plain.env"));
    expect(
        VSCODE,
        &[
            (UNDEFINED, "NOTES_URL from its own environment", from_file("npx|a|${env:NOTES_URL}")),
            (UNDEFINED, "plain.env", with(from_file("npx|b"), "env", json!({ "URL": "${env:NOTES_URL}" }))),
            (UNDEFINED, "plain.env", command("dotenv|-e|plain.env|--|npx|a|${env:NOTES_URL}")),
            (UNDEFINED, "not from `env`", with(command("npx|a|${env:REGION}"), "env", json!({ "REGION": "eu" }))),
            (UNDEFINED, "op run --", in_vault("npx|a")),
            (UNDEFINED, "op://", command("op|run|--|npx|a|--token|op://team/notes/token")),
            (UNDEFINED, "op://", command("dotenv|-e|vault.env|--|npx|a")),
        ],
    );
    expect_nothing(
        VSCODE,
        &[
            from_file("npx|a|${env:OTHER}"),
            in_vault("op|run|--|npx|a"),
            command("op|run|--env-file=vault.env|--|npx|a"),
            command("sh|-c|TOKEN=$(op read op://team/notes/token) npx a"),
            with(command("npx|b"), "env", json!({ "PATH": "/opt/a:${env:PATH}", "A": "${env:A}" })),
        ],
    );
}

#[test]
fn a_short_environment_starves_shells_and_bridges() {
    let codex = |args: &str, more: &str| {
        let entry = format!(
            "[mcp_servers.a]\ncommand = \"env\"\nargs = {}\n{more}",
            json!(args.split('|').collect::<Vec<_>>())
        );
        Sandbox::with(&[(".codex/config.toml", &entry)]).failing("")
    };
    for args in [
        "sh|-c|serve --token $A_TOKEN",
        "npx|mcp-remote@0.1.30|https://a.example/mcp|--header|Authorization: Bearer ${A_TOKEN}",
        "docker|run|-i|-e|A_TOKEN|acme/a:1",
    ] {
        assert_eq!(codex(args, ""), ["missing-environment"], "{args}");
        assert_eq!(codex(args, "env_vars = [\"A_TOKEN\"]"), [""; 0], "{args}");
        assert_eq!(codex(&format!("doppler|run|--|{args}"), ""), [""; 0], "{args}");
    }
    assert_eq!(codex("bash|-lc|serve --token $A_TOKEN", ""), [""; 0]);
}

#[test]
fn gemini_withholds_credentials_unless_its_env_file_has_them() {
    let passing = |name| config(command(&format!("docker|run|-i|-e|{name}|acme/a:1")));
    let sandbox = Sandbox::with(&[(".gemini/settings.json", &passing("REGION"))]);
    assert_eq!(sandbox.failing(""), [""; 0]);
    assert_eq!(sandbox.write(".gemini/settings.json", passing("A_TOKEN")).failing(""), ["missing-environment"]);
    assert_eq!(sandbox.write(".env", "A_TOKEN=\n").failing(""), [""; 0]);
}

#[test]
fn a_reference_to_what_only_dotenv_has_is_a_note() {
    let sandbox = Sandbox::with(&[(CLAUDE, &config(with_token("serve"))), (".env", "NOTES_TOKEN=\n")]);
    assert_eq!(sandbox.finding("missing-environment")["severity"], "note");
    assert_eq!(sandbox.write(".envrc", "dotenv\n").findings(""), [Value::Null; 0]);
}

#[test]
fn each_option_must_reach_the_program_that_it_is_for() {
    const MISUSE: &str = "warning launcher-misuse";
    let local = |line| with(command(line), "env", json!({ "DB_URL": "postgres://localhost:5432/shop" }));
    expect(
        CLAUDE,
        &[
            (MISUSE, "before `acme/a:1`", with_token("docker|run|-i|acme/a:1|-e|NOTES_TOKEN")),
            (MISUSE, "after the image", command("docker|run|-i|acme/a:1|stdio|-v|data:/data")),
            (MISUSE, "`--transport`", command("docker|run|-i|--transport|stdio|acme/a:1")),
            ("note launcher-misuse", "`--novel`", command("docker|run|--novel|value|-i|acme/a:1")),
            (MISUSE, "is given a value", command("docker|run|-i|-e|${NOTES_TOKEN}|acme/a:1")),
            (MISUSE, "no space or colon", command("docker|run|-i|-e|REGION:eu|acme/a:1")),
            (MISUSE, "line 2", command("docker|run|-i|--env-file|quoted.env|acme/a:1")),
            ("note launcher-misuse", "host.docker.internal", local("docker|run|-i|-e|DB_URL|acme/a:1")),
            ("note launcher-misuse", "localhost", command("docker|run|-i|acme/a:1|redis://127.0.0.1:6379")),
            (MISUSE, "Put `--` before", command("npm|run|--silent|serve|--stdio")),
            (MISUSE, "`op run` takes this option", command("op|run|npx|-y|a")),
            (MISUSE, "before `a`", command("uvx|a|--with|b")),
            (MISUSE, "for its URL", command("npx|mcp-remote|--debug|https://a.example/mcp")),
            (MISUSE, "the header is not sent", command("npx|mcp-remote|https://b.example/mcp|-H|A: b")),
            (MISUSE, "of this form", command("npx|mcp-remote|https://c.example/mcp|--header|A=b")),
            ("error launcher-misuse", "no scheme", command("npx|mcp-remote|docs.example/mcp")),
            ("error launcher-misuse", "no scheme", command("npx|mcp-remote|localhost:8080/mcp|--debug")),
            ("error malformed-arguments", "split at a space", command("${HOME}/Library/Application|Support/a/b")),
            ("error launcher-misuse", "npm refuses `@docs`", command("npx|-y|@docs@1.0.0")),
            ("error launcher-misuse", "no option `-y`", command("uvx|-y|a")),
            ("error launcher-misuse", "no option `-m`", command("uvx|-m|b")),
            ("error launcher-misuse", "no option `--yes`", command("pipx|run|--yes|c")),
            (MISUSE, "banner", command("yarn|serve")),
            ("note launcher-misuse", "banner", command("pnpm|run|serve")),
            ("error launcher-misuse", "Git Bash", command("cmd|C:/|npx|a")),
            ("error launcher-misuse", "Write `/c` here", command("cmd|-c|npx|a")),
            ("error launcher-misuse", "Put `/c` before", command("cmd.exe|npx|a")),
            ("error launcher-misuse", "Write `-c` here", command("bash|/c|npx a")),
            ("error launcher-misuse", "Put `-c` before", command("sh|npx a")),
            ("warning missing-path", "Did you mean `serve`", command("npm|run|--silent|serv")),
            ("warning missing-path", "no script `mcp`", command("node|--run|mcp")),
        ],
    );
    expect_nothing(
        CLAUDE,
        &[
            command("docker|run|-i|acme/a:1|-e|production|-v|--read-only"),
            command("docker|run|-i|--env-file|plain.env|-e|A=${A}|acme/a:1"),
            local("docker|run|-i|--network=host|-e|DB_URL|acme/a:1"),
            command("podman|run|-i|--http-proxy=false|acme/a:1"),
            command("npm|run|--silent|serve|--|--stdio"),
            command("npm|run|--silent|-w|tools|other"),
            command("yarn|-s|serve"),
            command("uvx|a|-y|-m"),
            command("uv|run|-m|tools.serve"),
            command("npx|mcp-remote|${NOTES_URL}"),
            command("uv|run|fastmcp|run|a.js|--with|b"),
            command("npx|mcp-remote|--header|A: b|https://a.example/mcp|--debug"),
            command("cmd|/d|/s|/C|npx|a"),
            command("dotenv|-f|plain.env|run|npx|-y|a"),
            command("git|-c|alias.mcp=!node --env-file=.env tools/a.js|mcp"),
            command("uv|run|--env-file|plain.env quoted.env|serve"),
        ],
    );
}

#[test]
fn a_launcher_must_be_given_what_it_can_run() {
    const BROKEN: &str = "error launcher-misuse";
    const MISUSE: &str = "warning launcher-misuse";
    expect(
        CLAUDE,
        &[
            (BROKEN, "npx -y", command("uvx|@acme/a")),
            (BROKEN, "uvx", command("npx|a==1.0")),
            (BROKEN, "`node`", command("python3|a.js")),
            (BROKEN, "`npx`", command("npm|-y|@acme/a")),
            (BROKEN, "`run`", command("uv|--directory|.|a.py")),
            (BROKEN, "`run`", command("docker|-i|--rm|acme/a:1")),
            (BROKEN, "module's name", command("python|-m|a.py")),
            (BROKEN, "is given a script", command("uv|--directory|/opt/a/main.py")),
            (BROKEN, "nothing to do", command("uv|--directory|/opt/a")),
            ("note launcher-misuse", "hyphens", command("uvx|a_b==1.0")),
            (BROKEN, "Remove it", command("uv|uv|run|a")),
            (MISUSE, "listens on a port", command("uvx|a|--transport|sse")),
            (MISUSE, "listens on a port", command("docker|run|-i|-e|MCP_TRANSPORT=http|acme/a:1")),
            (MISUSE, "only once", command("docker|run|-i|--name|a|acme/a:1")),
        ],
    );
    expect_nothing(
        CLAUDE,
        &[
            command("npx|a@==1.0.0"),
            command("python|-m|tools.server"),
            command("npx|node|a.js"),
            command("uvx|--from|a_b|a-b"),
            command("uvx|a|--transport=stdio"),
            command("uvx|mcp-proxy|--transport|sse|${A}"),
            command("connect|--transport|http|https://a.example/mcp"),
            command("docker|run|-i|--rm|--name|a|acme/a:1"),
        ],
    );
}

#[test]
fn a_banner_depends_on_the_package_manager_s_version() {
    for (line, manager, fails) in
        [("pnpm|run|a", "pnpm@10.1.0", true), ("pnpm|run|a", "pnpm@12.0.0", false), ("yarn|a", "yarn@4.1.0", false)]
    {
        let manifest = json!({ "packageManager": manager, "scripts": { "a": "a" } }).to_string();
        let sandbox = Sandbox::with(&[(MCP, &config(command(line))), ("package.json", &manifest)]);
        assert_eq!(sandbox.findings("").len(), usize::from(fails), "{manager}");
    }
}

#[test]
fn a_token_needs_its_scheme() {
    const NOTE: &str = "note malformed-header";
    let mut hosts = 0..;
    let mut header = |name: &str, value: &str| json!({ "type": "http", "url": format!("https://{}.example.com/mcp", hosts.next().unwrap()), "headers": { name: value } });
    let bridged = |value: &str| {
        let line = "npx|mcp-remote|https://a.example/mcp|--header|Authorization:${AUTH}";
        with(command(line), "env", json!({ "AUTH": value }))
    };
    expect(
        CLAUDE,
        &[
            (NOTE, "no scheme", header("Authorization", "${TOKEN}")),
            (NOTE, "a space", header("Authorization", "Bearer${TOKEN}")),
            (NOTE, "a space", header("authorization", "Bearer: ${TOKEN}")),
            (NOTE, "twice", header("Authorization", "Bearer Bearer ${TOKEN}")),
            (NOTE, "misspelt", header("Authorization", "Baerer ${TOKEN}")),
            (NOTE, "not in `Authorisation`", header("Authorisation", "Bearer ${TOKEN}")),
            (NOTE, "no scheme", bridged("${TOKEN}")),
        ],
    );
    expect_nothing(
        CLAUDE,
        &[
            header("Authorization", "Bearer ${TOKEN}"),
            header("Authorization", "Token token=${TOKEN}"),
            header("Authorization", "${AUTH_HEADER}"),
            header("X-Authorization", "${TOKEN}"),
            header("Authorization", "${KEY:-}"),
            bridged("Bearer ${TOKEN}"),
        ],
    );
}

#[test]
fn the_fixes_lead_to_clean_entries() {
    let bare = json!({ "type": "http", "url": "https://a.example/mcp", "headers": { "Authorization": "${TOKEN}" } });
    let sandbox = project(CLAUDE, &[with_token("docker|run|-i|acme/a:1"), command("cmd|C:/|npx|a"), bare]);
    sandbox.run("check --fix --unsafe-fixes").expect(0, &[]);
    let fixed = sandbox.read(CLAUDE);
    assert!(
        ["\"-e\", \"NOTES_TOKEN\", \"acme/a:1\"", "\"/c\"", "\"Bearer ${TOKEN}\""].iter().all(|it| fixed.contains(it)),
        "{fixed}"
    );
}

#[test]
fn a_package_entry_sees_through_wrappers_and_judges_what_they_load() {
    let allow = |name: &str| format!("[[allow]]\npackage = \"npm:{name}\"\n");
    for (line, allowed, is_admitted) in [
        ("op|run|--env-file=plain.env|--|npx|a", &["a"][..], true),
        ("wsl|npx|a", &["a"], true),
        ("op|run|--|npx|b", &["a"], false),
        ("op|run|--env-file=.env|--|npx|a", &["a"], false),
        ("dotenv|--|npx|a", &["a"], false),
        ("npx|dotenv-cli|-e|plain.env|--|npx|a", &["a", "dotenv-cli"], true),
        ("npx|dotenv-cli|-e|plain.env|--|npx|a", &["a"], false),
        ("npx|dotenv-cli|-e|plain.env|--|npx|a", &["dotenv-cli"], false),
        ("npx|dotenv-cli|-e|plain.env|--|node|a.js", &["dotenv-cli"], false),
        ("npx|dotenv-cli|-e|plain.env|--|npx|-p|b|-p|a|a", &["a", "dotenv-cli"], false),
    ] {
        let sandbox = project(CLAUDE, &[command(line)]);
        sandbox.write(POLICY, allowed.iter().copied().map(allow).collect::<String>());
        let failing = sandbox.write(".env", "NODE_OPTIONS=-r ./a.js\n").failing("");
        assert_eq!(!failing.contains(&"server-not-allowed".to_owned()), is_admitted, "{line} under {allowed:?}");
    }
}
