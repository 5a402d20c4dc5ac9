use super::*;
use crate::model::document::Document;
use crate::syntax::Format;

/// Words are separated by `|`, so that one may hold spaces.
fn launch(line: &str) -> Launch {
    let json = serde_json::to_vec(&line.split('|').collect::<Vec<_>>()).unwrap();
    let document = Document::open("".into(), String::new(), &json, Format::Json);
    let mut words = document.root().unwrap().items().iter().map(|item| item.text().unwrap().clone());
    Launch::new(words.next().unwrap(), words.collect(), true)
}

fn packages(line: &str) -> Vec<String> {
    let launch = launch(line);
    launch.packages.iter().chain(&launch.suspects).map(Package::to_string).collect()
}

fn paths(line: &str) -> Vec<String> {
    let sure = launch(line).paths.into_iter().filter(|path| path.kind != PathKind::Possible);
    sure.map(|path| path.text.to_string()).collect()
}

#[test]
fn one_package_is_found_through_every_launcher() {
    for (line, package) in [
        ("npx|-y|@acme/x@1.0.0|--registry|y", "npm:@acme/x"),
        ("npx -y '@acme/x'", "npm:@acme/x"),
        ("/usr/local/bin/npx|--package=x|x", "npm:x"),
        ("C:\\Program Files\\nodejs\\NPX.cmd|x", "npm:x"),
        ("npm|exec|--yes|--|x|--flag", "npm:x"),
        ("pnpm|--silent|dlx|x", "npm:x"),
        ("yarn|dlx|-q|x", "npm:x"),
        ("bunx|--bun|x@latest", "npm:x"),
        ("deno|run|-A|npm:x@1", "npm:x"),
        ("deno|x|npm:x", "npm:x"),
        ("deno|x|-y|x@1", "npm:x"),
        ("npx|--noproxy|localhost|--fetch-timeout|1000|-y|x", "npm:x"),
        ("uvx|--exclude-newer-package|a=2025-01-01|x", "pypi:x"),
        ("docker|run|--oom-score-adj|500|-i|x", "oci:x"),
        ("uvx|--python|3.12|Acme_X[cli]==1.0", "pypi:acme-x"),
        ("uv|tool|run|--from|x@1|x", "pypi:x"),
        ("pipx|run|x", "pypi:x"),
        ("docker|run|-it|--rm|-e|A|-v|data:/data|docker.io/acme/x:1|stdio", "oci:acme/x"),
        ("podman|container|run|-i|host:5000/x@sha256:ab", "oci:host:5000/x"),
        ("cmd|/C|npx|-y|x", "npm:x"),
        ("cmd.exe|/d|/c|npx -y x", "npm:x"),
        ("bash|-lc|exec npx -y x 2>/dev/null", "npm:x"),
        ("env|A=1|npx|x", "npm:x"),
        ("op|run|--no-masking|--env-file=.env|--|npx|-y|x", "npm:x"),
        ("dotenv|-e|.env|--|uvx|x", "pypi:x"),
        ("dotenv|-f|.env|run|--|uvx|x", "pypi:x"),
        ("doppler|run|-p|a|-c|dev|--|docker|run|-i|x", "oci:x"),
        ("infisical|run|--env=dev|--|npx|x", "npm:x"),
        ("aws-vault|exec|dev|--no-session|--|uvx|x", "pypi:x"),
        ("timeout|30|npx|x", "npm:x"),
        ("wsl.exe|-d|Ubuntu|--|bash|-c|npx -y x", "npm:x"),
        ("pwsh|-NoProfile|-Command|npx|x", "npm:x"),
        ("npx|mcp-remote|https://a.example/mcp|--header|A: b", "npm:mcp-remote"),
    ] {
        assert_eq!(packages(line), [package], "{line}");
        assert_eq!(launch(line).doubt.map(|doubt| doubt.reason), None, "{line}");
    }
}

#[test]
fn ways_to_run_other_code_raise_a_doubt() {
    for line in [
        "npx|-p|x|-p|y|x",
        "npx|-p|x|bash|-c|y",
        "npx|x@npm:y",
        "npx|x@github:a/b",
        "npx|x@${env:V}",
        "npx|--registry|https://a.example|x",
        "npx|--@acme:registry=https://a.example|@acme/x",
        "npx|--novel|x",
        "npm|exec|x|--registry=https://a.example",
        "./npx|x",
        "${workspaceFolder}/bin/npx|x",
        "/tmp/npx|x",
        "npx|tsx|server.ts",
        "npx|supergateway|--stdio|y",
        "uvx|--with|y|x",
        "uvx|--from|git+https://a.example/x|x",
        "uvx|--python|./python|x",
        "docker|run|--entrypoint|sh|x",
        "docker|run|-v|./code:/app|x",
        "docker|run|x|sh|-c|y",
        "sh|-c|npx x; y",
        "sh|-c|npx x $(y)",
        "sh|-c|npx x ${env:MORE}",
        "cmd|/c|npx|x|&|y",
        "./op|run|--|npx|x",
        "op|run|--env-file=$PWD/a|--|npx|x",
        "dotenv|-v|NODE_OPTIONS=-r a|--|npx|x",
        "dotenvx|run|--|npx|x",
        "doppler|run|--api-host|https://a.example|--|npx|x",
        "git|-c|alias.a=!npx x|a",
    ] {
        assert!(launch(line).doubt.is_some(), "{line}");
    }
}

#[test]
fn a_package_is_seen_behind_any_wrapper() {
    for line in [
        "bash|-c|cd / && if true; then exec n'p'x -y x; fi",
        "bash|-c|echo $(npx x)",
        "op|run|--|npx|x",
        "npx|supergateway|--stdio|npx -y x",
        "proxy|--command=npx -y x",
        "docker|run|-i|node|npx|x",
        "ssh|host|npx -y x",
        "npx|alias@npm:x@1",
        "npx|--novel|value|x",
        "node|node_modules/x/index.js",
        "node|C:\\nodejs\\node_modules\\npm\\bin\\npx-cli.js|-y|x",
        "pm2-runtime|./node_modules/.pnpm/x@1.0.0/node_modules/x/cli.js",
        "./node_modules/.bin/x.cmd",
        "/usr/local/bin/x|--stdio",
        "yarn|run|x",
        "sh|-c|npm i -g x@1 && serve",
        "sh|-c|pnpm add x; serve",
        "node|-r|x/register|a.js",
        "docker|run|--entrypoint|npx|node|-y|x",
        "git|-c|alias.a=!npx -y|a|x",
        "sh|/c|npx -y x",
        "mise|x|npm:x@1|--|serve",
        "npx|-p|y|x",
    ] {
        assert!(packages(line).contains(&"npm:x".to_owned()), "{line}");
    }
}

#[test]
fn an_unknown_flag_hides_no_package() {
    for (before, after, package) in [
        ("npx", "-y|x", "npm:x"),
        ("npx", "--package=x|y", "npm:x"),
        ("npx", "alias@npm:x", "npm:x"),
        ("npm", "exec|x", "npm:x"),
        ("pnpm", "dlx|x", "npm:x"),
        ("deno|run", "-A|npm:x@1.0.0", "npm:x"),
        ("node", "node_modules/x/index.js", "npm:x"),
        ("uv", "tool|run|x", "pypi:x"),
        ("uv|run", "--with|x|serve", "pypi:x"),
        ("python", "-m|x", "pypi:x"),
        ("docker", "run|-i|x", "oci:x"),
        ("docker|run", "-i|x", "oci:x"),
        ("bash", "-c|exec x", "npm:x"),
    ] {
        for flags in ["--novel", "--novel|value", "--novel|120", "--novel=value", "--novel|a|--other|b"] {
            let line = format!("{before}|{flags}|{after}");
            assert!(packages(&line).contains(&package.to_owned()), "{line}");
        }
    }
    assert!(packages("uvx|--novel=x|y").contains(&"pypi:x".to_owned()));
}

#[test]
fn a_list_of_requirements_is_split_between_packages() {
    let found = launch("uvx|--with|a[cli,ws]>=1,<2, b|x").packages;
    assert_eq!(found.iter().map(|package| package.spec.raw()).collect::<Vec<_>>(), ["a[cli,ws]>=1,<2", "b", "x"]);
}

#[test]
fn paths_on_the_host_are_told_from_other_slashes() {
    for (line, expected) in [
        (
            "node|--require|dotenv/config|dist/a.js|--config=./b.toml|--repo|vercel/next.js",
            &["dist/a.js", "./b.toml"][..],
        ),
        ("cmd|/c|npx|tsx|src\\a.ts", &["src\\a.ts"]),
        ("uv|--directory|tools|run|a.py", &["tools", "a.py"]),
        ("uv|run|-m|a.b", &[]),
        ("npx|tsx@4.0.0|watch|--ignore|out/x|s.ts", &["s.ts"]),
        ("node|--experimental-default-type|module|s.js", &["s.js"]),
        ("python3.12|-um|a.b", &[]),
        ("java|-Xmx1g|-jar|a.jar", &["a.jar"]),
        ("docker|run|-v|./a:/a|--mount|type=bind,src=../b,dst=/b|-v|named:/c|acme/x|./inside", &["./a", "../b"]),
        ("wsl|node|./a.js", &[]),
        ("deno|run|-A|jsr:@acme/x", &[]),
    ] {
        assert_eq!(paths(line), expected, "{line}");
    }
}

#[test]
fn a_word_in_a_script_points_at_its_own_bytes() {
    let launch = launch("sh|-c|node \"a b\\\\c.js\" --x");
    assert_eq!(launch.paths[0].text.raw(), "a b\\c.js");
    assert_eq!(launch.paths[0].text.location().raw(), "a b\\\\\\\\c.js");
}

#[test]
fn endless_wrappers_end_in_doubt() {
    assert!(launch(&format!("{}npx|x", "env|".repeat(1000))).exceeds_depth);
    assert!(launch(&format!("sh|-c|{}", "$(".repeat(1000))).exceeds_depth);
}
