//! Exactly what is hidden. In each example, `«` and `»` mark the text that must be, and all the rest must be shown.

use serde_json::{Value, json};

use super::*;
use crate::syntax::{self, MASK};

const LOWER: &str = "abcdefghijklmnopqrstuvwxyz0123456789";

fn random(rng: &mut fastrand::Rng, alphabet: &str, length: usize) -> String {
    (0..length).map(|_| char::from(*rng.choice(alphabet.as_bytes()).unwrap())).collect()
}

/// The entry as a report would show it, and whether a credential in it is reported.
fn scan(entry: &Value) -> (String, bool) {
    let source = Source::detached(&entry.to_string());
    let secrets = conceal(&source, Format::Json, &syntax::parse(&source, Format::Json));
    (source.masked(source.whole()), !secrets.is_empty())
}

/// The text without its marks, and as it should be shown.
fn unmarked(marked: &str) -> (String, String) {
    let parts = marked.split(['«', '»']).enumerate();
    (marked.replace(['«', '»'], ""), parts.map(|(index, part)| if index % 2 == 0 { part } else { MASK }).collect())
}

#[track_caller]
fn assert_masked(entries: &[Value]) {
    let compare = |marked: &Value| {
        let (entry, expected) = unmarked(&marked.to_string());
        let (shown, _) = scan(&serde_json::from_str(&entry).unwrap());
        (shown != expected).then(|| format!("expected {expected}\n     got {shown}\n"))
    };
    let wrong: String = entries.iter().filter_map(compare).collect();
    assert!(wrong.is_empty(), "\n{wrong}");
}

fn command(line: &str) -> Value {
    let mut words = line.split('|');
    json!({ "command": words.next(), "args": words.collect::<Vec<_>>() })
}

fn env(name: &str, value: &str) -> Value {
    json!({ "env": { name: value } })
}

#[test]
fn a_value_ends_where_its_syntax_says() {
    assert_masked(&[
        command("db|Server=db;User Id=sa;Password=«a&b,c'd e»;Encrypt=true"),
        command("db|Password=«a&b c»;Initial Catalog=shop"),
        command("db|Server=db; Password = «a&b c»; Encrypt = true"),
        command("db|Server=db;Password=\"«a;b=\"\"c»\";Encrypt=true"),
        command("db|Driver={ODBC 18};PWD={«a;bc=}}d»};UID=sa"),
        command("db|Server=db;Password=«plum;pie»;"),
        command("db|Server=db;Password=;Encrypt=true"),
        command("db|host=db password=«a,b;c&d» dbname=shop"),
        command("db|host=db password='«a \\' b=c»' dbname=shop"),
        command("db|cache:6379,password=«a&b;c d»,ssl=true"),
        command("db|jdbc:mysql://db/shop?password=«a,b;c&#d»&useSSL=true"),
        command("db|--env=DB_PASSWORD=«a&b;key=c d»"),
        command("db|-Dspring.datasource.password=«a&b,c»"),
        command("db|--config|{\"password\":\"«a\\\"b\\\\»\",\"host\":\"db\"}"),
        command("db|--config|{\"dsn\":\"Server=db;Password=«a&b c»\",\"pool\":2}"),
        command("db|--config|{password: '«a b,c»', host: 'db'}"),
        command("sh|-c|cd app; DB_PASSWORD=«a,b#c» db --port 1"),
        command("sh|-c|export DB_PASSWORD='«a b&c»'; db"),
        command("sh|-c|db --password «a\\ b,c» serve"),
        command("sh|-c|db 'Server=db;Password=«a&b c»' serve"),
        command("sh|-c|DB_PASSWORD=$(pass show db) db"),
        command("db|Server=db;Password=${env:DB_PASSWORD};Encrypt=true"),
        env("STORAGE", "AccountName=shop;AccountKey=«ab+c/d==»;EndpointSuffix=core.windows.net"),
    ]);
}

#[test]
fn a_password_ends_at_the_host() {
    assert_masked(&[
        command("db|postgres://app:«p@ss/w:rd?#»@db.example/shop"),
        command("db|postgres://app:«p@ss?word=x»@db.example/shop"),
        command("db|postgres://app:«p@ss;word=x»@db:5432"),
        command("db|postgres://app:«12?a=b»@db/shop"),
        command("db|--dsn|root:«plum-pie»@/shop"),
        command("db|app:«plum-pie»@db.example/shop"),
        command("db|--connection|scott/«plum-pie»@db/ORCL"),
        env("HTTPS_PROXY", "bob:«plum-pie»@proxy.example"),
        env("HTTPS_PROXY", "http://bob@proxy.example"),
        command("deno|run|npm:docs@latest/bin"),
        command("db|-h|db|-p|«Winter2031»|-u|root"),
        command("npx|-p|docs-mcp|docs|-u|root"),
        command("npm|run|mcp:auth:start|app.auth:app|com.acme:mcp-1password:1.0.0"),
        env("DB_PSWD", "«plum»"),
        env("DB_PW_READER", "«plum-pie»"),
        env("AUTH_STRING", "«bob:plum»"),
        env("OTEL_HEADERS", "x-honeycomb-team=«plum-pie»"),
        command("db|postgres://app:«two words»@db/shop?application_name=me@example.com"),
        command("db|postgres://app@server:«plum&pie»@server.example:5432/shop"),
        command("db|mongodb://app:«p@ss»@a:27017,b:27017/shop"),
        command("db|redis://:«plum'pie»@cache:6379"),
        command("db|https://me:«plum\"pie»@a.example/@scope/name"),
        command("db|app:«p@ss/w rd»@tcp(db:3306)/shop"),
        command("db|jdbc:oracle:thin:app/«plum:pie»@//db:1521/shop"),
        command("sh|-c|db postgres://app:«plum»@db/shop --notify me@example.com"),
        command("db|postgres://db:5432/shop?user=me@example.com"),
        command("db|http://localhost:8080/@scope/name"),
        command("uvx|--from|git+ssh://git@github.com:acme/docs.git@v1|docs"),
        command("ssh|deploy@build.example:22"),
    ]);
}

#[test]
fn a_named_credential_is_hidden_in_every_shape() {
    assert_masked(&[
        command("npx|mcp-remote|--header|Authorization: ApiKey «plum-pie»"),
        command("npx|mcp-remote|--header|Authorization: «Custom plum-pie»"),
        command("npx|mcp-remote|--header|Cookie: «a=1; sid=plum»"),
        command("npx|mcp-remote|--header|X-Api-Key:«plum»|--debug"),
        command("npx|mcp-remote|--header|Authorization:|Bearer|«plum-pie»"),
        command("uvx|mcp-proxy|--headers|X-Api-Key|«plum-pie»|https://a.example"),
        command("sh|-c|curl -H 'X-Api-Key: «plum pie»' -u admin:«plum-pie» https://a.example"),
        command("db --password|«plum»"),
        command("db|--password|«-plum»|serve"),
        command("db|--password|«--p!um»|serve"),
        command("db|/password:«plum-pie»"),
        command("db|-u|root|-p|«plum»|shop"),
        command("db|-u root -p «plum»"),
        command("sqlcmd|-U|sa|-P|«plum»"),
        command("mysql|-uroot|-p«plum»|shop"),
        command("sshpass|-p|«plum»|ssh|build"),
        command("redis-cli|-a|«plum»"),
        command("cmd|/c|db|--password|«plum»"),
        json!({ "command": ["db", "--password", "«plum»"] }),
        json!({ "command": "db -p «Sum!mer2031» serve" }),
        json!({ "env": [{ "name": "DB_PASSWORD", "value": "«plum»" }, { "name": "MODE", "value": "fast" }] }),
        json!({ "env": ["DB_PASSWORD=«plum pie»"], "headers": ["Authorization: Bearer «plum»"] }),
        env("DBPASS", "«plum»"),
        env("DB_PASSWORD_PROD", "«plum»"),
        env("WALLET_MNEMONIC", "«plum pie tart»"),
        env("JAVA_OPTS", "-Xmx1g -Ddb.password=«plum»"),
        env("OTEL_EXPORTER_OTLP_HEADERS", "team=shop,api-key=«plum»"),
    ]);
}

#[test]
fn a_teams_ordinary_mistakes_show_nothing() {
    assert_masked(&[
        command("docker|run|-e PGPASSWORD=«plum&pie»|acme/db"),
        command("docker|run|-e|MYSQL_PWD=«plum pie»|acme/db"),
        command("docker|run|--env|DATABASE_URL=mysql://app:«pl#um?pie»@db/shop|acme/db"),
        command("docker|run|-e|CONN=Host=db;Username=app;Password=«plum pie»;Database=shop|acme/db"),
        command("db|--connection-string=\"Server=db;Password=«plum pie»\""),
        command("db|--password=\"«plum pie»\""),
        command("db|--password|«plum»|--password|«pie»"),
        command("db|--db-pass|«plum»"),
        command("db|--apiKey|«plum»"),
        command("db|--basic-auth|«app:plum»"),
        command("db|--proxy|http://CORP\\ada:«plum!pie»@proxy:8080"),
        command("db|--uri|amqps://app:«plum%40pie»@mq.example/%2F"),
        command("db|--dsn|sqlserver://db:1433?user id=sa&password=«plum pie»&database=shop"),
        command("db|--user=app:«plum-pie»"),
        command("npx|mcp-remote|--header=Authorization: Bearer «plum-pie»"),
        command("npx|mcp-remote|--header|Authorization=Bearer «plum-pie»"),
        command("npx|mcp-remote|--header|\"Authorization: Basic «cGx1bTpwaWU=»\""),
        command("npx|--//registry.example/:_authToken=«plum-pie»|@acme/docs"),
        command("cmd|/c|set DB_PASSWORD=«plum,pie»&& db serve"),
        command("cmd|/c|set \"DB_PASSWORD=«plum pie»\" && db serve"),
        command("pwsh|-Command|$env:DB_PASSWORD = '«plum pie»'; db serve"),
        command("bash|-lc|PGPASSWORD=\"«plum's pie»\" psql -h db"),
        command("ssh|build|DB_PASSWORD=«plum db serve»|--verbose"),
        command("env|API_KEY=«plum pie»|db"),
        json!({ "url": "https://a.example/mcp#access_token=«plum-pie»" }),
        json!({ "url": "https://a.example/mcp?access-token=«plum,pie»&transport=sse" }),
        json!({ "command": "db", "password": "«plum»", "auth": { "clientSecret": "«plum»" } }),
        json!({ "command": "db", "args": ["--pass", "«4711»"], "env": { "db.password": "«plum»" } }),
        env("OPENAPI_MCP_HEADERS", "{\"Authorization\": \"Bearer «plum-pie»\", \"Notion-Version\": \"2022-06-28\"}"),
        env("SMTP", "smtp://ada@example.com:«plum pie tart»@smtp.example.com:587"),
        env("ConnectionStrings__Shop", "Data Source=db;User ID=sa;Password=«plum;pie»;MultipleActiveResultSets=True"),
        env("KAFKA_JAAS", "PlainLoginModule required username=\"app\" password=\"«plum pie»\";"),
        env("CONFIG", "host: db\npassword: «plum pie»\nport: 5432"),
        env("DB_PASSWORD", "«/plum!pie»"),
        env("API_TOKEN", "«pl$um5%pie%»"),
        env("SECRET_KEY_BASE", "«plum-pie»"),
    ]);
}

#[test]
fn ordinary_words_beside_a_credentials_name_are_shown() {
    assert_masked(&[
        command("docker|run|-u|node|-p|127.0.0.1:8080:80|-e|API_KEY|acme/auth:1.2.3-alpine"),
        command("docker|compose|-p|shop|run|mcp"),
        command("python|-u|server.py|-p|shop"),
        command("db|-u|root|-port|5432"),
        command("db|--no-auth|serve|--max-tokens|4096|--token|--verbose"),
        command("uvx|mcp-auth==1.2.3"),
        command("db|--transport|streamableHttpJson|http://auth:8080/realms/shop"),
        json!({ "env": { "MAX_TOKENS": 4096, "PROXY_BYPASS": "localhost", "TOKEN_FILE": "/run/secrets/token" } }),
        json!({ "mcpAllowlist": ["vault-secrets:list_secret_names"] }),
    ]);
}

#[test]
fn a_name_is_never_hidden_for_looking_random() {
    let places = [
        json!({ "url": "https://NAME.execute-api.us-east-1.amazonaws.com/mcp" }),
        json!({ "url": "https://NAMENAME.lambda-url.us-east-1.on.aws/mcp" }),
        json!({ "url": "https://dNAME.cloudfront.net:443" }),
        json!({ "url": "https://*.NAME.example/@NAME/docs/mcp?project_ref=NAME" }),
        json!({ "url": "http://NAME:8080/mcp" }),
        command("npx|-y|mcp-remote@0.1.30|https://NAME-uc.a.run.app/mcp"),
        command("db|--host|NAME|shop.NAME.eu-west-1.rds.amazonaws.com"),
        command("db|postgres://${env:USER}@ep-NAME.neon.tech/shop"),
        command("db|Server=tcp:NAME.database.windows.net,1433"),
        command("npx|-y|NAME"),
        command("npx|-y|@NAME/NAME@1.2.3"),
        command("uvx|--from|NAME==1.2|NAME"),
        command("docker|run|-i|--rm|-e|KEY|NAME:NAME"),
        command("docker|run|-v|a:/a|ghcr.io/NAME/NAME:1.2"),
        command("node|./node_modules/NAME/index.js|--tools|NAME,getNAME|--project-id=NAME"),
        json!({ "command": "npx -y NAME --tool NAME" }),
        json!({ "NAME": { "command": "NAME", "autoApprove": ["NAME"], "enabled_tools": ["NAME"] } }),
        json!({ "mcpAllowlist": ["NAME:NAME"], "allow": ["mcp__NAME__NAME"], "package": "npm:NAME" }),
    ];
    let mut rng = fastrand::Rng::with_seed(1);
    for length in (10..=16).cycle().take(70) {
        let name = random(&mut rng, LOWER, length);
        assert_masked(&places.each_ref().map(|place| place.to_string().replace("NAME", &name).parse().unwrap()));
    }
    let said = "k8sGetPods, s3GetObjectV2, getV1UsersById and ec2DescribeVpcs failed at a1b2c3d4e5.example.com.";
    assert_eq!(masked(said), said);
}

#[test]
fn a_generated_password_is_hidden_whole_and_nearly_always_reported() {
    let forms = [
        "Server=db;User Id=sa;Password=«»;Encrypt=true",
        "Server=db;Pwd=«»",
        "Password=«»;Server=db",
        "host=db user=app password=«» dbname=shop",
        "cache:6379,password=«»,ssl=true",
        "jdbc:postgresql://db/shop?user=app&password=«»&ssl=true",
        "jdbc:sqlserver://db:1433;user=sa;password=«»;encrypt=true",
        "postgres://app:«»@db.example:5432/shop",
        "mongodb+srv://app:«»@cluster/?retryWrites=true",
        "app:«»@tcp(db:3306)/shop",
        "app/«»@db:1521/shop",
        "--password=«»",
        "--env=DB_PASSWORD=«»",
    ];
    let printable: String = (' '..='~').collect();
    let mut rng = fastrand::Rng::with_seed(2);
    let trials = forms.len() * std::env::var("MCPOLICY_FUZZ_SEEDS").map_or(100, |seeds| seeds.parse().unwrap());
    let (mut leaks, mut unreported) = (Vec::new(), Vec::new());
    for form in forms.iter().cycle().take(trials) {
        let password = random(&mut rng, &printable, 16);
        // In `a;name=b` the syntax itself says that the password is `a`.
        let is_pair = |part: &str| part.split_once('=').is_some_and(|(key, _)| looks::could_be_key(key));
        if password.split([';', ',', '&', ' ']).skip(1).any(is_pair) {
            continue;
        }
        let argument = form.replace("«»", &password);
        let (shown, is_reported) = scan(&json!({ "args": [argument] }));
        // A quote or a space at either end of a password is taken for the syntax's own, and may be shown.
        let substance = |text: &str| text.chars().filter(|c| !" '\"\\{};,".contains(*c)).count();
        if substance(&shown) > substance(&json!({ "args": [unmarked(form).1] }).to_string()) {
            leaks.push(format!("{argument}  is shown in  {shown}"));
        }
        if !is_reported {
            unreported.push(argument);
        }
    }
    assert!(leaks.is_empty(), "{}", leaks.join("\n"));
    assert!(unreported.len() * 100 < trials, "hidden but not reported: {unreported:#?}");
}

#[test]
fn a_log_keeps_its_words_and_loses_its_credentials() {
    for marked in [
        "login failed for Server=db;Password=«a&b c»;Encrypt=true",
        "connecting to postgres://app:«p@ss/word»@db/shop failed",
        "sent Authorization: ApiKey «plum-pie-tart»",
        "ran curl -u admin:«plum-pie» https://a.example",
        "GET /mcp?token=«a,b;c»&page=2 401",
        "token: undefined; set --token or see https://a.example: mail me@example.com",
    ] {
        let (said, expected) = unmarked(marked);
        assert_eq!(masked(&said), expected);
    }
}

#[test]
fn an_env_file_shows_only_its_names() {
    let source = Source::detached("A=eu # why\nB_PASSWORD=ab#Kq9!x\nC_PASSWORD= # ask\nD_PASSWORD=${D}\n");
    let reported: Vec<_> = conceal_env_file(&source).iter().map(|secret| secret.value.raw().to_owned()).collect();
    assert_eq!(reported, ["ab#Kq9!x"]);
    assert_eq!(source.masked(source.whole()), "A=••••\nB_PASSWORD=••••\nC_PASSWORD=••••\nD_PASSWORD=••••\n");
}

#[test]
fn the_name_of_a_secret_in_a_store_is_not_reported() {
    for name in ["arn:aws:secretsmanager:eu-west-1:123456789012:secret:db", "vault:secret/data/db#password"] {
        assert!(!scan(&env("DB_PASSWORD", name)).1, "{name}");
    }
}
