//! The lines that the text reports share.

use std::collections::BTreeSet;
use std::fmt::Write;

use crate::base::{prose, safe};

/// One `label  value` line under a server's heading.
pub fn detail(out: &mut String, label: &str, value: &str) {
    let _ = writeln!(out, "  {label:<11}{}", safe::line(&safe::clip(value, 500)));
}

pub fn heading(out: &mut String, verdict: &str, colour: anstyle::Style, server: &str, repositories: &BTreeSet<&str>) {
    let _ = writeln!(out, "{colour}{verdict:<13}{colour:#}{}", safe::line(&safe::clip(server, 500)));
    detail(out, "used in", &prose::list(repositories, 6));
}
