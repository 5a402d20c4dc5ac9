//! What is wrong with a tool's definition. Only what is certainly invalid counts: unknown keywords are allowed.

use serde_json::Value;

use super::param_headers::ANNOTATION;
use super::{output_schema, shape};
use crate::model::observed::Flaw;

const TYPES: [&str; 7] = ["array", "boolean", "integer", "null", "number", "object", "string"];
/// Keywords whose value is a map of schemas, and those whose value is one schema or a list of them.
const SCHEMA_MAPS: [&str; 4] = ["properties", "patternProperties", "$defs", "definitions"];
const SCHEMAS: [&str; 10] =
    ["items", "prefixItems", "additionalProperties", "allOf", "anyOf", "oneOf", "not", "if", "then", "else"];

/// The worst flaw. In the modern revision, an output schema may describe any value, and headers are mirrored.
pub fn flaw(tool: &Value, is_modern: bool) -> Option<Flaw> {
    let input = if is_modern { shape::MODERN_SCHEMA } else { shape::SCHEMA };
    let output = tool.get("outputSchema");
    let legacy_output = output.filter(|_| !is_modern);
    let fatal = (shape::TOOL.flaw(tool, ""))
        .or_else(|| input.flaw(&tool["inputSchema"], "inputSchema"))
        .or_else(|| shape::SCHEMA.flaw(legacy_output?, "outputSchema"))
        .or_else(|| output_schema::flaw(legacy_output?));
    fatal.or_else(|| {
        let mut review = Review { flaws: Vec::new(), headers: is_modern.then(Vec::new) };
        review.walk(&tool["inputSchema"], "inputSchema", true);
        review.headers = None;
        output.iter().for_each(|output| review.walk(output, "outputSchema", false));
        review.flaws.into_iter().next()
    })
}

/// Finds the flaws that the official client lets through.
struct Review {
    flaws: Vec<Flaw>,
    /// The names of the mirrored headers so far, where they count.
    headers: Option<Vec<String>>,
}

impl Review {
    fn expect(&mut self, holds: bool, path: &str, keyword: &str, expected: &'static str) {
        self.flaws.extend((!holds).then(|| Flaw { path: format!("{path}{keyword}"), expected, is_fatal: false }));
    }

    /// `is_parameter` holds while the way from the root has led only through `properties`.
    fn walk(&mut self, schema: &Value, path: &str, is_parameter: bool) {
        self.expect(schema.is_object() || schema.is_boolean(), path, "", "a schema");
        let names_types = schema.get("type").is_none_or(|types| one_or_many(types).iter().all(is_type));
        self.expect(names_types, path, ".type", "one of JSON Schema's types");
        self.expect(schema.get("required").is_none_or(is_names), path, ".required", "a list of names");
        self.expect(schema.get("enum").is_none_or(Value::is_array), path, ".enum", "a list");
        self.mirrored_header(schema, path, is_parameter);
        for (keyword, value) in schema.as_object().into_iter().flatten() {
            if SCHEMA_MAPS.contains(&keyword.as_str()) {
                self.expect(value.is_object(), path, &format!(".{keyword}"), "an object");
                for (name, inner) in value.as_object().into_iter().flatten() {
                    self.walk(inner, &format!("{path}.{keyword}.{name}"), is_parameter && keyword == "properties");
                }
            } else if SCHEMAS.contains(&keyword.as_str()) {
                one_or_many(value).iter().for_each(|inner| self.walk(inner, &format!("{path}.{keyword}"), false));
            }
        }
    }

    fn mirrored_header(&mut self, schema: &Value, path: &str, is_parameter: bool) {
        let (Some(name), Some(taken)) = (schema.get(ANNOTATION), &mut self.headers) else { return };
        let name = name.as_str().unwrap_or_default().to_lowercase();
        let is_free = ureq::http::HeaderName::try_from(&name).is_ok() && !taken.contains(&name);
        taken.push(name);
        let is_plain = |name: &Value| matches!(name.as_str(), Some("string" | "integer" | "boolean" | "null"));
        let fits = is_parameter && schema.get("type").is_none_or(|types| one_or_many(types).iter().all(is_plain));
        let expected = "a unique header name on a string, integer or boolean parameter";
        self.expect(is_free && fits, path, &format!(".{ANNOTATION}"), expected);
    }
}

fn is_names(value: &Value) -> bool {
    value.as_array().is_some_and(|names| names.iter().all(Value::is_string))
}

pub fn is_type(name: &Value) -> bool {
    name.as_str().is_some_and(|name| TYPES.contains(&name))
}

pub fn one_or_many(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn with_parameter(parameter: Value, is_modern: bool) -> Option<(String, bool)> {
        let tool = json!({ "name": "a", "inputSchema": { "type": "object", "properties": { "type": parameter } } });
        flaw(&tool, is_modern).map(|flaw| (flaw.path.replace("inputSchema.properties.type", ""), flaw.is_fatal))
    }

    #[test]
    fn valid_schemas_have_no_flaw() {
        let data = json!({ "type": 5, "required": true });
        for parameter in [
            json!(true),
            json!({ "type": ["string", "null"], "default": data, "x-own": data, ANNOTATION: "Kind" }),
            json!({ "anyOf": [{ "$ref": "#/$defs/a" }, { "items": [{}] }], "additionalProperties": false }),
        ] {
            assert_eq!(with_parameter(parameter, true), None);
        }
    }

    #[test]
    fn a_flaw_below_the_root_is_found_and_is_not_fatal() {
        for (parameter, path) in [
            (json!("string"), ""),
            (json!({ "required": true }), ".required"),
            (json!({ "items": { "type": "str" } }), ".items.type"),
            (json!({ "type": "number", ANNOTATION: "Size" }), ".x-mcp-header"),
            (json!({ "items": { ANNOTATION: "Size" } }), ".items.x-mcp-header"),
        ] {
            assert_eq!(with_parameter(parameter, true), Some((path.to_owned(), false)));
        }
    }

    #[test]
    fn only_the_modern_revision_allows_any_output() {
        let tool = json!({ "name": "a", "inputSchema": { "type": "object" }, "outputSchema": { "type": "array" } });
        assert_eq!(flaw(&tool, true), None);
        assert!(flaw(&tool, false).is_some_and(|flaw| flaw.is_fatal));
    }
}
