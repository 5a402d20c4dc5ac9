//! Reads a server entry by its client's description.

use super::schema::{self, Faults, Key};
use super::{Client, Contents};
use crate::base::parallel;
use crate::model::{Defect, Launch, Remote, Server, Setting, Transport, turns_off};
use crate::syntax::{Member, Node, Text};

pub fn looks_like_server(node: &Node) -> bool {
    ["command", "url", "serverUrl", "httpUrl"].iter().any(|key| node.get(key).is_some())
}

impl Contents {
    pub(super) fn add_servers(&mut self, client: &Client, entries: &[Member]) {
        let servers = parallel::map_many(entries, |member| read(client, &member.key, &member.value));
        if self.servers.is_empty() { self.servers = servers } else { self.servers.extend(servers) }
    }

    /// For a file that may hold its entries with or without `mcpServers` around them.
    pub(super) fn add_with_optional_wrapper(&mut self, client: &Client, root: &Node) {
        self.add_for_other_readers(client, root.members_at("servers"));
        match root.get("mcpServers") {
            Some(servers) => self.add_servers(client, servers.members()),
            None => {
                let bare = root.members().iter().filter(|member| looks_like_server(&member.value));
                self.servers.extend(bare.map(|member| read(client, &member.key, &member.value)));
            }
        }
    }

    /// Entries in a place where this client does not look, but another reader of the file does.
    pub(super) fn add_for_other_readers(&mut self, client: &Client, entries: &[Member]) {
        for member in entries.iter().filter(|member| looks_like_server(&member.value)) {
            let server = read(client, &member.key, &member.value);
            self.servers.push(Server { is_for_other_readers: true, defects: Vec::new(), ..server });
        }
    }
}

pub(super) fn read(client: &Client, name: &Text, entry: &Node) -> Server {
    let schema = &client.schema;
    let mut candidates = [stdio(client, entry), remote(client, entry)];
    if schema.prefers_url {
        candidates.reverse();
    }
    // An entry is valid if it fits either shape; if it fits neither, the closer one says what is wrong.
    if let [Some((_, first)), Some((_, second))] = &candidates
        && second.rejected.len() < first.rejected.len()
    {
        candidates.reverse();
    }
    let mut candidates = candidates.into_iter().flatten();
    let (transport, faults) = candidates.next().unwrap_or_else(|| {
        let defect = if entry.is_object() { Defect::NoTransport } else { Defect::NotAnObject };
        (None, Faults { rejected: vec![defect], tolerated: Vec::new() })
    });
    let helpers = schema.helper_keys.iter().filter_map(|key| entry.text_at(key));
    let helpers = helpers.map(|script| Transport::Stdio(Box::new(Launch::of_script(script))));
    let is_remote = matches!(transport, Some(Transport::Remote(_)));
    let used = |key| {
        entry.get(key).filter(|_| (if is_remote { schema.remote } else { schema.stdio }).iter().any(|k| k.0 == key))
    };
    let settings = |keys: &[&'static str]| {
        keys.iter().filter_map(|key| used(key)).flat_map(|map| Setting::all_in(map.members())).collect()
    };
    let mut server = Server {
        name: name.clone(),
        entry: entry.clone(),
        alternatives: candidates.filter_map(|(transport, _)| transport).chain(helpers).collect(),
        env: settings(&[schema.env_key]),
        forwarded: Vec::new(),
        headers: settings(&["headers", "http_headers"]),
        oauth: settings(&["auth", "oauth"]),
        cwd: used("cwd").and_then(Node::text).cloned(),
        env_file: used("envFile").and_then(Node::text).cloned(),
        transport,
        defects: faults.rejected,
        tolerated: faults.tolerated,
        is_for_other_readers: false,
        is_off: entry.members().iter().any(|member| turns_off(member) && schema.knows(member.key.raw())),
        only_in: None,
    };
    (schema.refine)(&mut server);
    server
}

type Candidate = (Option<Transport>, Faults);

fn stdio(client: &Client, entry: &Node) -> Option<Candidate> {
    let schema = &client.schema;
    let member = entry.member("command")?;
    let wanted = schema.stdio_types.first().unwrap_or(&"stdio");
    let mut faults = faults(client, entry, schema.stdio, schema.stdio_types, wanted);
    if schema.command_needs_type && entry.get("type").is_none() {
        faults.rejected.push(Defect::MissingType { transport: member.clone(), wanted });
    }
    // Where `command` is the whole list, `args` is ignored. Beside a string it still shows what was meant.
    let takes_args = schema.knows("args");
    let args = entry.get("args").filter(|_| takes_args || !member.value.is_array());
    let listed = args.map_or(&[][..], |args| if args.is_array() { args.items() } else { std::slice::from_ref(args) });
    let mut words = member.value.items().iter().chain(listed).filter_map(Node::scalar);
    let command = member.value.text().cloned().or_else(|| words.next());
    let is_split = client.splits_command || (!takes_args && !member.value.is_array());
    let launch = command.map(|command| Launch::new(command, words.collect(), is_split));
    Some((launch.map(|launch| Transport::Stdio(Box::new(launch))), faults))
}

fn remote(client: &Client, entry: &Node) -> Option<Candidate> {
    let schema = &client.schema;
    let member = schema.url_keys.iter().find_map(|key| entry.member(key))?;
    // JavaScript takes a list of one string for that string.
    let url = member.value.items().first().unwrap_or(&member.value).text();
    let remote = url.map(|url| Remote::new(url, entry.text_at("type")));
    let usual = schema.remote_types.first().unwrap_or(&"http");
    let wanted =
        if remote.as_ref().is_some_and(Remote::is_sse) && schema.remote_types.contains(&"sse") { "sse" } else { usual };
    let mut faults = faults(client, entry, schema.remote, schema.remote_types, wanted);
    if schema.url_needs_type && entry.get("type").is_none() {
        // The clients that need a `type` fall back from their usual one to SSE, so that one suits any address.
        faults.rejected.push(Defect::MissingType { transport: member.clone(), wanted: usual });
    }
    Some((remote.map(|remote| Transport::Remote(Box::new(remote))), faults))
}

fn faults(client: &Client, entry: &Node, keys: &[Key], types: &[&str], wanted: &'static str) -> Faults {
    let mut faults = Faults::default();
    let is_listed = |found: &Node| types.is_empty() || found.text().is_some_and(|text| types.contains(&text.raw()));
    if let Some(found) = entry.get("type").filter(|found| !is_listed(found)) {
        let is_checked = client.runtimes.iter().any(|runtime| runtime.checks_type);
        let list = if is_checked { &mut faults.rejected } else { &mut faults.tolerated };
        list.push(Defect::WrongType { found: found.clone(), wanted });
    }
    schema::check(entry, keys, &mut faults);
    schema::check(entry, client.schema.common, &mut faults);
    faults
}
