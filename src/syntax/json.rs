//! JSON with comments and trailing commas, and nothing looser.

use std::sync::Arc;

use jsonc_parser::common::Ranged;
use jsonc_parser::errors::ParseError;
use jsonc_parser::{CollectOptions, ParseOptions, ast};

use super::json_tokens::{Kind, tokens};
use super::{Duplicate, Member, Node, Parsed, Source, Span, Text, Value, json_fault, json_recovery};

pub fn parse(source: &Arc<Source>) -> Parsed {
    let text = source.text.as_str();
    let mut parsed = Parsed::default();
    let strict = parse_tree(text, false);
    let may_hold_odd_space = !text.is_ascii() || memchr::memchr2(0x0b, 0x0c, text.as_bytes()).is_some();
    if strict.is_err() || may_hold_odd_space {
        survey(text, &mut parsed);
    }
    match strict.or_else(|_| parse_tree(text, true)) {
        Ok(value) if parsed.fault.is_none() => {
            parsed.root = value.map(|value| convert(source, &value, &mut parsed.duplicates));
            return parsed;
        }
        Ok(_) => {}
        Err(error) => parsed.fault = Some(json_fault::explain(text, &error)),
    }
    parsed.root = json_recovery::recover(source);
    parsed
}

fn parse_tree(text: &str, jsonc: bool) -> Result<Option<ast::Value<'_>>, ParseError> {
    // Every field is named, so that a new leniency in the library breaks the build.
    let options = ParseOptions {
        allow_comments: jsonc,
        allow_trailing_commas: jsonc,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    };
    Ok(jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &options)?.value)
}

/// Finds what the parser passes over: comments, trailing commas, and spaces that JSON does not allow.
fn survey(text: &str, parsed: &mut Parsed) {
    let mut comma = None;
    for token in tokens(text) {
        match token.kind {
            Kind::Comment => parsed.comments.push(token.span),
            Kind::OddSpace => {
                parsed.fault.get_or_insert_with(|| json_fault::odd_space(text, token.span));
            }
            Kind::CloseObject | Kind::CloseArray => parsed.trailing_commas.extend(comma.take()),
            Kind::Comma => comma = Some(token.span),
            _ => comma = None,
        }
    }
}

fn convert(source: &Arc<Source>, value: &ast::Value, duplicates: &mut Vec<Duplicate>) -> Node {
    let string = |range: jsonc_parser::common::Range, value: &str| {
        Text::unescaped(source, Span::new(range.start + 1, range.end - 1), value).in_quotes(1)
    };
    let converted = match value {
        ast::Value::NullKeyword(_) => Value::Null,
        ast::Value::BooleanLit(flag) => Value::Bool(flag.value),
        ast::Value::NumberLit(_) => Value::Number,
        ast::Value::StringLit(literal) => Value::String(string(literal.range, &literal.value)),
        ast::Value::Array(array) => {
            Value::Array(array.elements.iter().map(|item| convert(source, item, duplicates)).collect())
        }
        ast::Value::Object(object) => {
            let members = object.properties.iter().map(|property| Member {
                key: string(property.name.range(), property.name.as_str()),
                value: convert(source, &property.value, duplicates),
            });
            Value::object(members.collect(), duplicates)
        }
    };
    Node { at: source.at(Span::new(value.start(), value.end())), value: converted }
}
