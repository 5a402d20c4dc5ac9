//! The headers in which revision 2026-07-28 repeats parts of a tool call, for gateways to route by.

use base64::Engine;
use serde_json::Value;

use super::wire::header;
use crate::model::observed::Header;

pub const ANNOTATION: &str = "x-mcp-header";

pub fn headers(tool: &str, arguments: &Value, input_schema: &Value) -> Vec<Header> {
    let mut headers = vec![header("mcp-name", &encoded(tool))];
    add_parameters(input_schema, arguments, &mut headers);
    headers
}

fn add_parameters(schema: &Value, arguments: &Value, headers: &mut Vec<Header>) {
    for (key, property) in schema["properties"].as_object().into_iter().flatten() {
        let text = match &arguments[key] {
            Value::String(text) => text.clone(),
            value @ (Value::Bool(_) | Value::Number(_)) => value.to_string(),
            nested => {
                add_parameters(property, nested, headers);
                continue;
            }
        };
        headers.extend(property[ANNOTATION].as_str().map(|name| (format!("mcp-param-{name}"), encoded(&text))));
    }
}

fn encoded(value: &str) -> String {
    let is_plain = value.bytes().all(|byte| matches!(byte, b' '..=b'~')) && value.trim() == value;
    let looks_encoded = value.starts_with("=?base64?") && value.ends_with("?=");
    match is_plain && !looks_encoded {
        true => value.to_owned(),
        false => format!("=?base64?{}?=", base64::prelude::BASE64_STANDARD.encode(value)),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn marked_parameters_become_headers_when_they_have_a_value() {
        let marked = |name| json!({ ANNOTATION: name });
        let nested = json!({ "properties": { "size": marked("Size") } });
        let schema = json!({ "properties": { "city": marked("City"), "page": nested, "none": marked("None") } });
        let arguments = json!({ "city": "é", "page": { "size": 5 }, "none": null, "other": "x" });
        assert_eq!(
            headers("find", &arguments, &schema),
            [header("mcp-name", "find"), header("mcp-param-City", "=?base64?w6k=?="), header("mcp-param-Size", "5")]
        );
    }
}
