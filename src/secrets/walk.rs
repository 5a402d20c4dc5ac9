//! Walks a parsed file, and tells the scanner where each string stands.

use super::arguments::Arguments;
use super::scan::{Place, Scanner};
use crate::base::parallel;
use crate::syntax::{Member, Node, Text, Value};

pub fn node(scanner: &mut Scanner, value: &Node, name: Option<&Text>, place: Place) {
    match &value.value {
        Value::String(text) => scanner.value(text, name, place),
        Value::Number => scanner.number(value, name),
        Value::Array(items) if place == Place::Line => command_line(scanner, None, items),
        Value::Array(items) => items.iter().for_each(|item| node(scanner, item, name, place)),
        Value::Object(members) => object(scanner, value, members, place),
        Value::Null | Value::Bool(_) | Value::Date => {}
    }
}

pub fn member(scanner: &mut Scanner, Member { key, value }: &Member, outer: Place) {
    match place_under(key.raw()).filter(|_| outer != Place::Setting) {
        Some(place) => node(scanner, value, None, place),
        None => {
            scanner.key(key);
            node(scanner, value, Some(key), if outer == Place::Setting { outer } else { Place::Prose });
        }
    }
}

fn object(scanner: &mut Scanner, object: &Node, members: &[Member], place: Place) {
    let scan = |scanner: &mut Scanner, entry: &Member| match (entry.key.raw(), &entry.value.value) {
        ("args", Value::Array(items)) => command_line(scanner, object.text_at("command"), items),
        // Kubernetes and its kin write a variable as `{ "name": ..., "value": ... }`.
        ("value", _) if let Some(name) = object.text_at("name").or_else(|| object.text_at("key")) => {
            node(scanner, &entry.value, Some(name), Place::Setting);
        }
        _ => member(scanner, entry, place),
    };
    if !parallel::are_many(members) {
        return members.iter().for_each(|entry| scan(scanner, entry));
    }
    let scan_alone = |entry| {
        let mut own = Scanner::default();
        scan(&mut own, entry);
        own
    };
    for found in parallel::map_many(members, scan_alone) {
        scanner.hidden.extend(found.hidden);
        scanner.secrets.extend(found.secrets);
    }
}

fn command_line(scanner: &mut Scanner, command: Option<&Text>, items: &[Node]) {
    let mut arguments = Arguments::of(items.iter().filter_map(Node::text).map(Text::raw));
    let mut last_of_command = None;
    if let Some(command) = command {
        for word in command.raw().split_ascii_whitespace() {
            arguments.read(word);
            last_of_command = word.starts_with('-').then(|| command.part(word));
        }
    }
    let mut previous = last_of_command.as_ref();
    for item in items {
        let role = arguments.read(item.text().map_or_else(|| item.at.raw(), Text::raw));
        match item.text() {
            Some(word) => scanner.argument(word, role, previous),
            None => node(scanner, item, previous.filter(|flag| flag.raw().starts_with('-')), Place::Line),
        }
        previous = item.text();
    }
}

/// The keys that say what kind of text they hold, and nothing about whether it is secret.
fn place_under(key: &str) -> Option<Place> {
    match key {
        "env" | "headers" | "http_headers" | "environment" | "default" => Some(Place::Setting),
        "url" | "httpUrl" | "serverUrl" => Some(Place::Setting),
        "command" | "args" => Some(Place::Line),
        _ => None,
    }
}
