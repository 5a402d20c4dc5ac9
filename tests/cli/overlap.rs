//! Properties of findings that meet in one server.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::sandbox::{MCP, POLICY, Sandbox, servers};

const SERVERS: usize = 200;
const PACKAGES: [&str; 5] =
    ["a@1.0.0", "a", "postmark-mcp", "figma-developer-mcp@0.5.0", "@modelcontextprotocol/inspector"];
/// Each is a fault by itself.
const WORDS: [&str; 9] = [
    "./a.js", "/home/ada/a.js", "<path>", "$HOME/a", "${KEY}", "${input:key}", "${workspaceFolder}/gone.js",
    "--port 1", "YOUR_API_KEY",
];
const POLICIES: [&str; 3] =
    ["", "[targets]\nsurfaces = ['cli']\n", "[rules]\nrelative-path = 'error'\nplaceholder = 'note'\n"];

#[derive(Clone)]
struct Entry {
    shape: usize,
    words: Vec<&'static str>,
    is_invalid: bool,
}

impl Entry {
    fn random(rng: &mut fastrand::Rng) -> Self {
        let faults: Vec<_> = (0..rng.usize(0..3)).map(|_| rng.choice(WORDS).unwrap()).collect();
        Self {
            shape: rng.usize(0..3),
            words: [vec![rng.choice(PACKAGES).unwrap()], faults].concat(),
            is_invalid: false,
        }
    }

    /// The faults stand in strings of their own, or all in one.
    fn to_json(&self) -> Value {
        let line = format!("npx -y {}", self.words.join(" "));
        let mut entry = match self.shape {
            0 => json!({ "command": "npx", "args": self.words }),
            1 => json!({ "command": line }),
            _ => json!({ "command": "bash", "args": ["-c", line] }),
        };
        entry["env"] = if self.is_invalid { json!({ "PORT": 1 }) } else { json!({}) };
        entry
    }
}

/// The server, rule and severity of each finding.
fn findings(entries: &[Entry], policy: &str) -> BTreeSet<[String; 3]> {
    let named = entries.iter().enumerate().map(|(index, entry)| (format!("s{index}"), entry.to_json()));
    let sandbox = Sandbox::with(&[(MCP, &servers(named.collect())), (POLICY, policy)]);
    let of_servers = sandbox.findings("").into_iter().filter(|finding| finding["server"].is_string());
    of_servers
        .map(|finding| ["server", "rule", "severity"].map(|key| finding[key].as_str().unwrap().to_owned()))
        .collect()
}

#[test]
fn a_second_fault_never_removes_an_error() {
    let mut rng = fastrand::Rng::with_seed(1);
    for policy in POLICIES {
        let entries: Vec<_> = (0..SERVERS).map(|_| Entry::random(&mut rng)).collect();
        let mut worse = entries.clone();
        for entry in &mut worse {
            entry.is_invalid = rng.bool();
            entry.words.extend(rng.choice(WORDS));
        }
        let errors: BTreeSet<_> =
            findings(&entries, policy).into_iter().filter(|[.., severity]| severity == "error").collect();
        assert!(errors.len() > SERVERS / 4);
        let after = findings(&worse, policy);
        if let Some([server, rule, _]) = errors.difference(&after).next() {
            panic!("{rule} was lost from {} under {policy:?}", worse[server[1..].parse::<usize>().unwrap()].to_json());
        }
    }
}

#[test]
fn an_exception_removes_only_its_own_rule() {
    let mut rng = fastrand::Rng::with_seed(2);
    let entries: Vec<_> = (0..SERVERS).map(|_| Entry::random(&mut rng)).collect();
    for policy in POLICIES {
        let before = findings(&entries, policy);
        let rules: BTreeSet<_> = before.iter().map(|[_, rule, _]| rule).collect();
        assert!(rules.len() > 6);
        for excepted in rules {
            let exception = format!("{policy}[[exceptions]]\nrule = '{excepted}'\nserver = '*'\nreason = 'x'");
            let after = findings(&entries, &exception);
            let lost: BTreeSet<_> = before.difference(&after).map(|[_, rule, _]| rule).collect();
            assert_eq!(lost, BTreeSet::from([excepted]));
        }
    }
}

#[test]
fn a_finding_that_is_excepted_or_lowered_hides_nothing() {
    let entry = json!({ "a": { "command": "node", "args": ["./tools/$NAME/a.js"] } });
    let sandbox = Sandbox::with(&[(MCP, &servers(entry))]);
    assert_eq!(sandbox.failing(""), ["unexpanded-variable"]);
    for policy in [
        "[rules]\nunexpanded-variable = 'note'",
        "[[exceptions]]\nrule = 'unexpanded-variable'\nserver = 'a'\nreason = 'x'",
    ] {
        assert_eq!(sandbox.write(POLICY, policy).failing(""), ["relative-path"], "{policy}");
    }
}
