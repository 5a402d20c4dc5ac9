//! The lines that the text reports share.

use std::collections::BTreeSet;
use std::fmt::Write;

use crate::base::{prose, safe};
use crate::report::Style;

const LONGEST_VALUE: usize = 500;
const PLACES_SHOWN: usize = 6;

/// One `label  value` line under a server's heading.
pub fn detail(out: &mut String, label: &str, value: &str) {
    let _ = writeln!(out, "  {label:<11}{}", safe::line(&safe::clip(value, LONGEST_VALUE)));
}

pub fn heading(out: &mut String, verdict: &str, colour: anstyle::Style, server: &str, repositories: &BTreeSet<&str>) {
    let _ = writeln!(out, "{colour}{verdict:<13}{colour:#}{}", safe::line(&safe::clip(server, LONGEST_VALUE)));
    detail(out, "used in", &prose::list(repositories, PLACES_SHOWN));
}

pub fn paragraphs(remarks: &[String], style: Style) -> String {
    safe::without_commands(remarks.iter().map(|remark| style.wrap_lines(&safe::line(remark))).collect())
}
