//! Writes JSON.

use serde::Serialize;

use super::safe;

/// JSON that is also safe to print. What is escaped here can occur only inside a string, so the data is unchanged.
pub fn to_string(value: &impl Serialize) -> String {
    let mut json = serde_json::to_string_pretty(value).expect("reports have only string keys") + "\n";
    let is_unescaped = |character: char| character >= '\u{7f}' && safe::is_dangerous(character);
    if (!json.is_ascii() || json.contains('\u{7f}')) && json.contains(is_unescaped) {
        let escape = |c: char| if is_unescaped(c) { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() };
        json = json.chars().map(escape).collect();
    }
    if json.contains('#') { json.replace("##", "#\\u0023") } else { json }
}
