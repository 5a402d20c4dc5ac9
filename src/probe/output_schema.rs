//! The official client compiles each `outputSchema` as it lists the tools, and gives up the whole list if one fails.

use std::collections::BTreeSet;

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::schema::{is_type, one_or_many};
use crate::model::observed::Flaw;

/// The one schema outside the document that the client knows.
const DRAFT_7: &str = "http://json-schema.org/draft-07/schema";

pub fn flaw(schema: &Value) -> Option<Flaw> {
    // Only what the root leads to is compiled, so an unused definition may be broken.
    let mut pending = vec![(schema, "outputSchema".to_owned())];
    let mut followed = BTreeSet::new();
    while let Some((inner, path)) = pending.pop() {
        if inner.is_null() {
            return Some(Flaw { path, expected: "a schema", is_fatal: true });
        }
        for (keyword, value) in inner.as_object().into_iter().flatten() {
            let path = format!("{path}.{keyword}");
            if let Some(expected) = unmet(keyword, value, inner, schema) {
                return Some(Flaw { path, expected, is_fatal: true });
            }
            match keyword.as_str() {
                "properties" | "patternProperties" | "dependencies" => {
                    let members = value.as_object().into_iter().flatten();
                    pending.extend(members.map(|(name, it)| (it, format!("{path}.{name}"))));
                }
                "items"
                | "additionalProperties"
                | "allOf"
                | "anyOf"
                | "oneOf"
                | "not"
                | "contains"
                | "propertyNames" => {
                    pending.extend(one_or_many(value).iter().map(|it| (it, path.clone())));
                }
                "$ref" if let Some(reference) = value.as_str().filter(|it| followed.insert(*it)) => {
                    pending.extend(pointed_to(schema, reference).map(|it| (it, path)));
                }
                _ => {}
            }
        }
    }
    None
}

/// What the keyword's value must be, if it is not.
fn unmet(keyword: &str, value: &Value, parent: &Value, root: &Value) -> Option<&'static str> {
    let is_schema = value.is_object() || value.is_boolean();
    let (holds, expected) = match keyword {
        "type" => (is_unset(value) || one_or_many(value).iter().all(is_type), "one of JSON Schema's types"),
        "$ref" => (value.as_str().is_some_and(|it| resolves(root, it)), "a reference to a part of this schema"),
        "pattern" => {
            (value.as_str().is_some_and(is_javascript_pattern), "a regular expression that JavaScript accepts")
        }
        "enum" => (value.as_array().is_some_and(|values| !values.is_empty()), "a list with something in it"),
        "required" | "allOf" | "anyOf" | "oneOf" => (value.is_array(), "a list"),
        "properties" | "patternProperties" | "dependencies" => (value.is_object(), "an object"),
        "additionalProperties" | "not" | "contains" | "propertyNames" => (is_schema, "a schema"),
        "items" => (is_schema || value.is_array(), "a schema"),
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" | "multipleOf" | "minLength" | "maxLength"
        | "minItems" | "maxItems" | "minProperties" | "maxProperties" => (value.is_number(), "a number"),
        "uniqueItems" => (value.is_boolean(), "true or false"),
        "format" => (value.is_string(), "a string"),
        "nullable" => {
            (value.is_boolean() && one_or_many(&parent["type"]).iter().any(is_type), "true or false, beside a `type`")
        }
        "id" => (false, "written `$id`"),
        _ => return None,
    };
    (!holds).then_some(expected)
}

fn is_unset(value: &Value) -> bool {
    *value == false || *value == "" || *value == 0
}

/// A reference by an id or an anchor is trusted, if the schema declares any.
fn resolves(root: &Value, reference: &str) -> bool {
    pointed_to(root, reference).is_some()
        || reference.starts_with(DRAFT_7)
        || (!reference.starts_with("#/") && has_id(root))
}

fn pointed_to<'v>(root: &'v Value, reference: &str) -> Option<&'v Value> {
    root.pointer(percent_decode_str(reference.strip_prefix('#')?).decode_utf8_lossy().trim_end_matches('/'))
}

fn has_id(value: &Value) -> bool {
    match value {
        Value::Object(members) => members.iter().any(|(key, it)| key == "$id" || key == "$anchor" || has_id(it)),
        Value::Array(items) => items.iter().any(has_id),
        _ => false,
    }
}

/// Finds what other languages allow and JavaScript's Unicode mode does not, and brackets that do not pair.
fn is_javascript_pattern(pattern: &str) -> bool {
    const ESCAPES: &str = r"^$\.*+?()[]{}|/bBcdDfknpPrsStuvwWx0123456789";
    let (mut characters, mut groups, mut is_in_class) = (pattern.char_indices(), 0, false);
    while let Some((at, character)) = characters.next() {
        let rest = &pattern[at + character.len_utf8()..];
        match character {
            '\\' if !characters.next().is_some_and(|(_, it)| ESCAPES.contains(it) || (is_in_class && it == '-')) => {
                return false;
            }
            ']' if !std::mem::take(&mut is_in_class) => return false,
            _ if is_in_class => {}
            '[' => is_in_class = true,
            '(' if ["?P", "?>", "?#", "?i)", "?s)", "?m)", "?x)"].iter().any(|it| rest.starts_with(it)) => {
                return false;
            }
            '(' => groups += 1,
            ')' if groups == 0 => return false,
            ')' => groups -= 1,
            _ => {}
        }
    }
    groups == 0 && !is_in_class && !pattern.starts_with(['*', '+', '?'])
}
