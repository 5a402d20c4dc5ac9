//! Credentials are found, and never shown. All of them are made here, at run time.

use serde_json::{Value, json};

use crate::sandbox::{MCP, PERMISSIONS, POLICY, Sandbox, command, config, servers};

const ALPHANUMERIC: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
const HEX: &str = "0123456789abcdef";

fn random(rng: &mut fastrand::Rng, alphabet: &str, length: usize) -> String {
    (0..length).map(|_| char::from(*rng.choice(alphabet.as_bytes()).unwrap())).collect()
}

fn token(rng: &mut fastrand::Rng) -> String {
    let (prefix, alphabet, length) = rng
        .choice([("ghp_", ALPHANUMERIC, 36), ("sbp_", HEX, 40), ("", ALPHANUMERIC, 40), ("", HEX, 32), ("", HEX, 64)])
        .unwrap();
    format!("{prefix}{}", random(rng, alphabet, length))
}

/// Entries with `HIDDEN` where a name or its place gives a credential away.
fn hiding_places() -> Vec<Value> {
    vec![
        json!({ "command": "acme", "env": { "API_KEY": "HIDDEN" } }),
        json!({ "command": "acme", "env": { "DB": "postgres://app:HIDDEN@db.example/app" } }),
        json!({ "command": "acme", "env": { "DB": "Server=db;Password=HIDDEN;Pooling=true" } }),
        json!({ "command": "acme", "env": { "TOKEN": "${TOKEN:-HIDDEN}" } }),
        json!({ "url": "https://a.example/mcp", "headers": { "Authorization": "Bearer HIDDEN" } }),
        json!({ "url": "https://a.example/mcp", "auth": { "CLIENT_ID": "x", "CLIENT_SECRET": "HIDDEN" } }),
        json!({ "url": "http://a.example/sse?apiKey=HIDDEN&x=1" }),
        json!({ "url": "https://me:HIDDEN@a.example/mcp" }),
        json!({ "url": "https://a.example/mcp?code=HIDDEN" }),
        json!({ "command": "acme", "env": { "DB": "app:HIDDEN@tcp(db:3306)/app" } }),
        command("acme|app/HIDDEN@db.example:1521/app"),
        command("acme|--user|app:HIDDEN"),
        command("acme|--token|HIDDEN"),
        command("acme|--api-key=HIDDEN|./a.js"),
        command("acme|--token HIDDEN"),
        command("acme --password HIDDEN"),
        command("acme|--config|{\"apiKey\":\"HIDDEN\"}"),
        command("acme|--config|\"{\\\"apiKey\\\":\\\"HIDDEN\\\"}\""),
        command("npx|mcp-remote|https://a.example/mcp?token=HIDDEN"),
        command("npx|mcp-remote|https://a.example/mcp|--header|Authorization: Bearer HIDDEN"),
        command("docker|run|-e|TOKEN=HIDDEN|acme/a"),
        command("sh|-c|TOKEN='HIDDEN' acme"),
        json!({ "command": "acme", "args": "--token HIDDEN" }),
        command("npx|mcp-remote|https://a.example/mcp|--header|Authorization: ApiKey HIDDEN"),
        command("npx|mcp-remote|https://a.example/mcp|--header|Cookie: a=1; sid=HIDDEN"),
        command("uvx|mcp-proxy|--headers|X-Api-Key|HIDDEN"),
        command("acme --password|HIDDEN"),
        command("acme|-u|root|-p|HIDDEN"),
        command("sh|-c|curl -u app:HIDDEN https://a.example"),
        json!({ "command": ["acme", "--password", "HIDDEN"] }),
        json!({ "command": "acme", "env": [{ "name": "DB_PASSWORD", "value": "HIDDEN" }] }),
    ]
}

#[test]
fn a_credential_is_reported_wherever_it_stands() {
    let mut rng = fastrand::Rng::with_seed(1);
    for place in hiding_places().into_iter().chain([command("acme|start|HIDDEN")]) {
        let sandbox = Sandbox::with(&[(MCP, &config(place.clone()).replace("HIDDEN", &token(&mut rng)))]);
        let finding = sandbox.finding("plaintext-secret");
        assert_eq!(
            (&finding["severity"], &finding["server"], &finding["fix"]),
            (&json!("error"), &json!("a"), &Value::Null),
            "{place}"
        );
    }
}

#[test]
fn a_typed_password_is_masked_too() {
    for password in
        ["Winter".to_owned() + "2031!", ["correct", "horse", "battery"].join("-"), "p/w#".to_owned() + "9xQ"]
    {
        let entries = json!({
            "a": { "command": "./a", "env": { "DB_PASSWORD": password } },
            "b": command(&format!("./b|--password|{password}")),
            "c": command(&format!("./c|postgres://app:{password}@db.example/app")),
        });
        let sandbox = Sandbox::with(&[(MCP, &json!({ "mcpServers": entries }).to_string())]);
        sandbox.run("check").expect(1, &["plaintext-secret"]).lacks(&password);
        sandbox.run("servers --format csv").expect(0, &["--password"]).lacks(&password);
    }
}

#[test]
fn no_command_prints_any_part_of_a_password_with_symbols() {
    let forms = [
        "Server=db;User Id=sa;Password=HIDDEN;Encrypt=true",
        "Driver={ODBC Driver 18};UID=sa;PWD={HIDDEN}",
        "host=db user=app password=HIDDEN dbname=shop",
        "cache:6379,password=HIDDEN,ssl=true",
        "jdbc:mysql://db/shop?user=app&password=HIDDEN&useSSL=true",
        "jdbc:sqlserver://db:1433;user=sa;password=HIDDEN",
        "jdbc:oracle:thin:app/HIDDEN@//db:1521/shop",
        "postgres://app:HIDDEN@db.example/shop",
        "app:HIDDEN@tcp(db:3306)/shop",
        "--env=DB_PASSWORD=HIDDEN",
    ];
    let mut rng = fastrand::Rng::with_seed(4);
    let mut halves = Vec::new();
    let mut entries = serde_json::Map::new();
    for form in forms {
        for symbol in "&,' ;@/#?:\"".chars() {
            let [head, tail] = [(); 2].map(|()| format!("Z{}", random(&mut rng, HEX, 5)));
            let argument = form.replace("HIDDEN", &format!("{head}{symbol}{tail}"));
            entries.insert(format!("s{}", entries.len()), json!({ "command": "acme", "args": [argument] }));
            halves.extend([head, tail]);
        }
    }
    let sandbox = Sandbox::with(&[(MCP, &servers(Value::Object(entries.clone())))]);
    let findings = sandbox.findings("");
    for (name, entry) in &entries {
        let is_its_finding = |finding: &Value| finding["rule"] == "plaintext-secret" && finding["server"] == *name;
        assert!(findings.iter().any(is_its_finding), "{entry}");
    }
    for args in ["check", "check --format sarif", "servers --format json", "allowlist suggest", "init"] {
        let run = sandbox.run(args);
        halves.iter().for_each(|half| _ = run.lacks(half));
    }
    let policy = sandbox.read(POLICY);
    assert_eq!(halves.iter().find(|half| policy.contains(*half)), None);
}

#[test]
fn hosts_and_packages_that_look_random_come_through_whole() {
    let mut rng = fastrand::Rng::with_seed(5);
    let mut label = |length| random(&mut rng, "abcdefghijklmnopqrstuvwxyz0123456789", length);
    let mut targets = Vec::new();
    for _ in 0..10 {
        targets.extend([
            format!("https://{}.execute-api.us-east-1.amazonaws.com/mcp", label(10)),
            format!("https://d{}.cloudfront.net/mcp", label(13)),
            format!("https://{}.lambda-url.us-east-1.on.aws/mcp", label(32)),
            format!("npx -y @{}/{}@1.0.0 --tools k8sGetPods", label(10), label(12)),
        ]);
    }
    let entry = |target: &String| match target.starts_with("https:") {
        true => json!({ "url": target }),
        false => command(&target.replace(' ', "|")),
    };
    let entries = targets.iter().enumerate().map(|(index, target)| (format!("s{index}"), entry(target)));
    let sandbox = Sandbox::with(&[(MCP, &servers(entries.collect()))]);
    let targets: Vec<_> = targets.iter().map(String::as_str).collect();
    sandbox.run("servers --format csv").expect(0, &targets);
    sandbox.run("allowlist suggest").expect(0, &targets);
    sandbox.run("init").expect(0, &[]);
    assert_eq!(sandbox.failing(""), [""; 0]);
    sandbox.write(MCP, config(json!({ "url": format!("https://d{}.cloudfront.net/mcp", label(13)) })));
    assert_eq!(sandbox.failing(""), ["server-not-allowed"]);
}

#[test]
fn a_word_from_an_error_message_is_still_masked_as_a_password() {
    for word in ["undefined", "missing", "required", "environment"] {
        let entry = json!({ "command": "./a", "args": [format!("--password={word}")], "env": { "DB_PASSWORD": word } });
        let sandbox = Sandbox::with(&[(MCP, &json!({ "mcpServers": { "a": entry } }).to_string())]);
        sandbox.run("check").expect(1, &["plaintext-secret"]).lacks(&format!("={word}")).lacks(&format!("\"{word}\""));
    }
}

#[test]
fn what_only_looks_like_a_credential_is_not_reported() {
    let mut rng = fastrand::Rng::with_seed(2);
    let env = json!({
        "MAX_TOKENS": "4096", "AUTH_METHOD": "oauth2-device", "TOKEN_FILE": "/run/secrets/token", "API_KEY": "${env:API_KEY}",
        "GOOGLE_APPLICATION_CREDENTIALS": "keys/account.json", "ACCOUNT_ID": random(&mut rng, HEX, 32), "PROJECT_KEY": "acme_shop-frontend2",
        "DB": "postgres://postgres:postgres@localhost/app", "URL": "postgres://${env:USER}:${env:PASSWORD}@db/app",
        "OPENAI_API_KEY": format!("sk-proj-{}", "1234567890"), "PWD": "/srv/app", "PUBLIC_KEY": random(&mut rng, ALPHANUMERIC, 40),
    });
    let image = format!("acme/a@sha256:{}", random(&mut rng, HEX, 64));
    let args = json!([
        "run",
        "-i",
        "--user",
        "nobody:nogroup",
        image,
        "--commit",
        random(&mut rng, HEX, 40),
        "--no-auth",
        "serve",
        "--token-limit",
        "9"
    ]);
    let findings =
        Sandbox::with(&[(MCP, &config(json!({ "command": "docker", "args": args, "env": env })))]).findings("");
    assert!(findings.iter().all(|finding| finding["rule"] != "plaintext-secret"), "{findings:#?}");
}

#[test]
fn it_is_an_error_only_where_git_shares_the_file() {
    let text = format!("// was {}_{}\n{{}}", "ghp", random(&mut fastrand::Rng::with_seed(3), ALPHANUMERIC, 36));
    let sandbox = Sandbox::with(&[(MCP, &text), (".gitignore", ".cursor/\n")]);
    assert_eq!(sandbox.finding("plaintext-secret")["severity"], "note");
    assert_eq!(sandbox.git("add -f .cursor").finding("plaintext-secret")["severity"], "error");
}

#[test]
fn no_command_prints_a_planted_secret_in_any_format() {
    for seed in 0..6 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut planted = Vec::new();
        let mut plant = |text: &str| {
            let filled = text.split("HIDDEN").map(str::to_owned).reduce(|before, after| {
                planted.push(token(&mut rng));
                before + planted.last().unwrap() + &after
            });
            filled.unwrap()
        };
        let unnamed = [
            command("npx|HIDDEN|HIDDEN"),
            command("node|./HIDDEN.js"),
            json!({ "url": "http://a.example/HIDDEN/sse" }),
        ];
        let entries: serde_json::Map<_, _> =
            hiding_places().into_iter().chain(unnamed).enumerate().map(|(n, e)| (format!("s{n}"), e)).collect();
        let mut entries = Value::Object(entries);
        entries["HIDDEN"] =
            json!({ "command": "acme", "envFile": ".env", "env": { "X": "${HIDDEN}", "N": 1 }, "note": "HIDDEN" });
        let layouts = [servers(entries.clone()), json!({ "mcpServers": entries }).to_string()];
        let text = &layouts[seed as usize % 2];

        let sandbox = Sandbox::new();
        sandbox
            .commit()
            .write(MCP, plant(text))
            .write("~/.cursor/mcp.json", plant(text))
            .write(".mcp.json", plant(text));
        sandbox
            .write(".env", plant("A=HIDDEN\nHIDDEN=\n"))
            .write(PERMISSIONS, plant(r#"{"mcpAllowlist":["HIDDEN"]} // HIDDEN"#));
        sandbox.write(
            ".codex/config.toml",
            plant("[mcp_servers.a] # HIDDEN\nurl = 'http://a.example'\nbearer_token = 'HIDDEN'\n"),
        );
        sandbox.write("broken/.cursor/mcp.json", plant(&text.replacen(',', " ", seed as usize + 1)));
        sandbox.write("list.txt", plant("acme --token HIDDEN\nhttps://a.example/mcp?key=HIDDEN\n"));
        sandbox.write("bad.toml", plant("[[allow]]\ncomand = 'acme --token HIDDEN'\n"));
        sandbox.write(
            "other.toml",
            plant("[[allow]]\ncommand = 'acme --token HIDDEN'\n[[deny]]\nurl = 'https://a.example/HIDDEN'"),
        );

        let checks = ["text", "concise", "json", "github", "sarif", "gitlab", "markdown"]
            .map(|format| format!("check --policy other.toml --since HEAD --format {format}"));
        let inventories =
            ["text", "json", "csv", "html"].map(|format| format!("servers --policy other.toml --format {format}"));
        let others = [
            "check --diff --unsafe-fixes",
            "check --policy bad.toml",
            "allowlist check list.txt",
            "allowlist check other.toml --format json",
            "allowlist suggest",
            "allowlist diff list.txt other.toml",
            "init",
        ];
        let mut said: Vec<_> = (checks.iter().chain(&inventories).map(String::as_str).chain(others))
            .map(|args| (args, sandbox.run(args)))
            .map(|(args, run)| (args, run.out + &run.err))
            .collect();
        std::fs::remove_dir_all(sandbox.path("broken")).unwrap();
        said.push(("init, once every file parses", sandbox.run("init").out));
        said.push(("the policy from init", sandbox.read(POLICY)));
        for (args, output) in &said {
            assert!(output.len() > 50, "{args}: {output}");
            let output = output.to_lowercase();
            for secret in planted.iter().map(|secret| secret.to_lowercase()) {
                let leaked =
                    [&secret[4..14], &secret[secret.len() - 10..]].into_iter().find_map(|part| output.find(part));
                assert_eq!(
                    leaked.map(|at| &output[output.floor_char_boundary(at.saturating_sub(120))..at + 10]),
                    None,
                    "seed {seed}, {args}"
                );
            }
        }
    }
}

#[test]
fn a_credential_in_an_env_file_is_reported_while_git_shares_the_file() {
    let token = token(&mut fastrand::Rng::with_seed(6));
    let loading = json!({ "command": "acme", "envFile": "${workspaceFolder}/prod.env" });
    let text =
        format!("\u{feff}# plum\r\nREGION=orchard\r\nexport API_TOKEN=\"{token}\" # pie\r\nOTHER_KEY=your-key\r\ntart");
    let sandbox = Sandbox::with(&[("prod.env", &text), ("unused.env", &text)]);
    sandbox.write(MCP, servers(json!({ "a": loading, "b": loading })));
    let finding = sandbox.finding("plaintext-secret");
    assert_eq!((&finding["severity"], &finding["path"]), (&json!("error"), &json!("prod.env")));
    for args in ["check", "check .cursor/mcp.json", "check --format sarif"] {
        let run = sandbox.run(args);
        run.expect(1, &["prod.env", "plaintext-secret"]);
        [&token[4..14], "plum", "orchard", " pie", "\ntart", " tart"].iter().for_each(|value| _ = run.lacks(value));
    }
    sandbox.commit().write(".gitignore", "*.env").run("check").expect(1, &["plaintext-secret"]);
    sandbox.git("rm -q --cached prod.env").run("check").lacks("plaintext-secret");
}
