//! A registry that the repository's `.npmrc` names, under a policy.

use crate::sandbox::{MCP, POLICY, Sandbox, command, config};

const ALLOW: &str = "[[allow]]\npackage = 'npm:@acme/docs-mcp'\n";
const NPX: &str = "npx|-y|@acme/docs-mcp@1.4.2";
const OTHER: &str = "registry=https://other.example/\n";

fn project(npmrc: &str) -> Sandbox {
    Sandbox::with(&[(POLICY, ALLOW), (MCP, &config(command(NPX))), (".npmrc", npmrc)])
}

fn is_allowed(sandbox: &Sandbox) -> bool {
    !sandbox.failing("").contains(&"server-not-allowed".to_owned())
}

#[test]
fn only_a_setting_that_redirects_the_package_is_refused() {
    let sandbox = project("");
    for (npmrc, expected) in [
        (OTHER, false),
        ("@acme:registry=https://other.example/", false),
        ("\u{feff}fund=false\r\n  registry = \"https://other.example/\" \r\n", false),
        ("\"regis\\u0074ry\"=https://other.example/", false),
        ("registry[]=https://other.example/", false),
        ("regis${NOTHING?}try=https://other.example/", false),
        ("registry=${REGISTRY}", false),
        ("scope=@else\n@else:registry=https://other.example/", false),
        ("userconfig=./more", false),
        ("@acme:registry=https://a.npmjs.org/\nregistry=https://other.example/", false),
        ("registry=https://a.npmjs.org.other.example/", false),
        ("registry=https://a.npmjs.org@other.example/", false),
        ("registry=http://a.npmjs.org/", false),
        ("registry=https://a.npmjs.org/ ; npm's own", true),
        ("@acme:registry='https://a.npmjs.org'", true),
        ("@else:registry=https://other.example/", true),
        ("# registry=https://other.example/\n; registry=https://other.example/", true),
        ("save-exact=true\n//other.example/:_authToken=${TOKEN}", true),
    ] {
        assert_eq!(is_allowed(sandbox.write(".npmrc", npmrc)), expected, "{npmrc}");
    }
}

#[test]
fn only_a_launcher_that_reads_the_file_is_refused() {
    let sandbox = project(OTHER);
    sandbox.write("uv.toml", "[[index]]\nurl = 'https://other.example/'\ndefault = true");
    for (line, expected) in [
        (NPX, false),
        ("cmd|/c|npx|-y|@acme/docs-mcp@1.4.2", false),
        ("pnpm|dlx|@acme/docs-mcp@1.4.2", false),
        ("docker|run|-i|node:22|npx|-y|@acme/docs-mcp@1.4.2", true),
        ("uvx|acme-docs==1.4.2", true),
    ] {
        sandbox.write(POLICY, format!("[[allow]]\ncommand = '{}'", line.replace('|', " ")));
        assert_eq!(is_allowed(sandbox.write(MCP, config(command(line)))), expected, "{line}");
    }
}

#[test]
fn the_file_counts_if_git_shares_it() {
    let sandbox = project(OTHER);
    assert!(is_allowed(sandbox.write(".gitignore", ".npmrc")));
    assert!(!is_allowed(sandbox.git("add -f .npmrc")));
}

#[test]
fn a_file_above_the_project_counts_where_npm_reads_it() {
    let server = config(command(NPX));
    let sandbox = Sandbox::with(&[(POLICY, ALLOW), ("web/.cursor/mcp.json", &server), (".npmrc", OTHER)]);
    assert!(is_allowed(&sandbox));
    assert!(!is_allowed(sandbox.write("package.json", "{}")));
    assert!(is_allowed(sandbox.write("web/package.json", "{}")));
    assert!(!is_allowed(sandbox.write("package.json", r#"{"workspaces": ["web"]}"#)));
}

#[test]
fn a_file_that_cannot_be_read_is_refused() {
    let sandbox = Sandbox::with(&[(POLICY, ALLOW), (MCP, &config(command(NPX))), (".npmrc/inside", "")]);
    sandbox.run("check").expect(1, &[".npmrc cannot be read"]);
}

#[test]
fn the_help_names_the_file_and_the_cure_and_no_token() {
    let sandbox = project("registry=https://me:plum-pie@other.example/\n//other.example/:_authToken=plum-pie");
    for args in ["check", "check --format json", "check --format sarif", "servers --format json"] {
        sandbox.run(args).lacks("plum-pie");
    }
    let help = sandbox.finding("server-not-allowed")["help"].as_str().unwrap().to_owned();
    assert!(help.contains(".npmrc names another registry"), "{help}");
    let line = help.split('`').find(|part| part.starts_with("env = ")).unwrap();
    assert!(is_allowed(sandbox.write(POLICY, format!("{ALLOW}{line}"))));
}

#[test]
fn init_permits_the_registry_in_use() {
    let sandbox = Sandbox::with(&[(MCP, &config(command(NPX))), (".npmrc", OTHER)]);
    sandbox.run("init").expect(0, &[]);
    assert!(sandbox.read(POLICY).contains("NPM_CONFIG_REGISTRY") && is_allowed(&sandbox));
}

#[test]
fn a_change_of_registry_is_new() {
    let sandbox = project(OTHER);
    sandbox.commit().run("check --since HEAD").expect(0, &[]);
    sandbox.write(".npmrc", "registry=https://third.example/");
    sandbox.run("check --since HEAD").expect(1, &["server-not-allowed"]);
}

#[test]
fn yarn_goes_by_its_own_file() {
    let sandbox = project(OTHER);
    sandbox.write(MCP, config(command("yarn|dlx|@acme/docs-mcp@1.4.2")));
    for (yarnrc, expected) in [
        ("nodeLinker: node-modules", true),
        ("npmRegistryServer: \"https://other.example\"\r\n", false),
        ("# npmRegistryServer: https://other.example", true),
        ("npmScopes:\n  acme:\n    npmAlwaysAuth: true\n\n    npmRegistryServer: https://other.example", false),
        ("npmScopes:\n  else:\n    npmRegistryServer: https://other.example", true),
        ("npmScopes:\n  else: # ours\n    npmRegistryServer: https://other.example", true),
        ("npmScopes:\n  else: { npmRegistryServer: https://other.example }", true),
        ("npmScopes: { acme: { npmRegistryServer: https://other.example } }", false),
        ("npmScopes:\n  else: {}\n  acme: { npmRegistryServer: https://other.example }", false),
    ] {
        assert_eq!(is_allowed(sandbox.write(".yarnrc.yml", yarnrc)), expected, "{yarnrc}");
    }
    assert!(is_allowed(sandbox.write(".npmrc", "").write(MCP, config(command(NPX)))));
}
