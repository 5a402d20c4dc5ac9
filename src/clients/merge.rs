//! What a client that merges its files makes of several entries with one name.

use foldhash::HashMap;

use super::{Client, entry};
use crate::model::Server;
use crate::syntax::{Member, Node, Value};

impl Client {
    /// The server that results when `top` is laid over `bases`, of which the last is the strongest.
    pub fn merge<'s>(&self, bases: impl DoubleEndedIterator<Item = &'s Server>, top: &Server) -> Server {
        let merged = bases.rev().fold(top.entry.clone(), |over, base| overlay(&base.entry, &over));
        entry::read(self, &top.name, &merged)
    }
}

/// Objects merge key by key. Anything else, even a list, is replaced.
fn overlay(base: &Node, over: &Node) -> Node {
    if !base.is_object() || !over.is_object() {
        return over.clone();
    }
    let mut inherited: HashMap<_, _> = base.members().iter().map(|member| (member.key.raw(), &member.value)).collect();
    let mut members = Vec::new();
    for Member { key, value } in over.members() {
        let value = inherited.remove(key.raw()).map_or_else(|| value.clone(), |base| overlay(base, value));
        members.push(Member { key: key.clone(), value });
    }
    members.extend(base.members().iter().filter(|member| inherited.contains_key(member.key.raw())).cloned());
    Node { at: over.at.clone(), value: Value::Object(members.into()) }
}
