//! Columns of text for a terminal.

use std::fmt::Write;

use textwrap::core::display_width;

use crate::base::safe;

const WIDEST_CELL: usize = 120;
/// One long cell spills over, and does not push the column away from every other row.
const WIDEST_COLUMN: usize = 52;

#[derive(Clone)]
pub struct Cell {
    text: String,
    style: anstyle::Style,
}

impl Cell {
    pub fn painted(text: &str, style: anstyle::Style) -> Self {
        Self { text: safe::line(&safe::clip(text, WIDEST_CELL)).into_owned(), style }
    }
}

impl<T: AsRef<str>> From<T> for Cell {
    fn from(text: T) -> Self {
        Self::painted(text.as_ref(), anstyle::Style::new())
    }
}

pub fn render(columns: &[&str], rows: impl Iterator<Item = Vec<Cell>>) -> String {
    let rows: Vec<Vec<Cell>> =
        std::iter::once(columns.iter().map(|name| name.to_uppercase().into()).collect()).chain(rows).collect();
    let width = |column: usize| {
        rows.iter().map(|row| display_width(&row[column].text)).filter(|width| *width <= WIDEST_COLUMN).max()
    };
    let widths: Vec<_> = (0..columns.len()).map(|column| width(column).unwrap_or_default()).collect();
    let mut out = String::new();
    for row in &rows {
        for (Cell { text, style }, width) in row.iter().zip(&widths) {
            let _ = write!(out, "{style}{text}{style:#}{:1$}  ", "", width.saturating_sub(display_width(text)));
        }
        out.truncate(out.trim_end_matches(' ').len());
        out.push('\n');
    }
    out
}
