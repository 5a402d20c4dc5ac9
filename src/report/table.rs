//! Columns of text that fit a terminal.

use std::fmt::Write;

use textwrap::core::display_width;

use super::Style;
use crate::base::{prose, safe};

const GAP: usize = 2;
const WIDEST_CELL: usize = 120;
/// In a file or a pipe, one long cell spills over, and does not push the column away from every other row.
const WIDEST_COLUMN: usize = 52;
/// An optional column is given up before any other is cut to less than this.
const READABLE_COLUMN: usize = 20;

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

struct Column<'n> {
    name: &'n str,
    position: usize,
    width: usize,
}

impl Column<'_> {
    /// The first column names the row, so it keeps half as much again as the others.
    fn within(&self, limit: usize) -> usize {
        self.width.min(if self.position == 0 { limit + limit / 2 } else { limit })
    }
}

/// A column that is empty in every row is left out. On a narrow terminal, so are the `optional` ones, in their order.
pub fn render(names: &[&str], optional: &[&str], rows: impl Iterator<Item = Vec<Cell>>, style: Style) -> String {
    let heading = names.iter().map(|name| name.to_uppercase().into()).collect();
    let rows: Vec<Vec<Cell>> = std::iter::once(heading).chain(rows).collect();
    let widest = if style.width.is_some() { usize::MAX } else { WIDEST_COLUMN };
    let mut columns = Vec::new();
    for (position, name) in names.iter().enumerate() {
        if rows[1..].iter().any(|row| !row[position].text.is_empty()) {
            let widths = rows.iter().map(|row| display_width(&row[position].text));
            let width = widths.filter(|width| *width <= widest).max().unwrap_or_default();
            columns.push(Column { name, position, width });
        }
    }
    let given_up = style.width.map(|room| fit(&mut columns, optional, room)).unwrap_or_default();

    let mut out = String::new();
    for row in &rows {
        for Column { position, width, .. } in &columns {
            let Cell { text, style: paint } = &row[*position];
            let shortened = style.width.and_then(|_| shorten(text, *width));
            let text = shortened.as_ref().unwrap_or(text);
            let _ = write!(out, "{paint}{text}{paint:#}{:1$}", "", width.saturating_sub(display_width(text)) + GAP);
        }
        out.truncate(out.trim_end_matches(' ').len());
        out.push('\n');
    }
    if !given_up.is_empty() {
        out += &style.wrap_lines(&format!("A wider window also shows {}.", prose::list(&given_up, given_up.len())));
    }
    out
}

/// Narrows `columns` to `room`, and returns the names of those that had to go.
fn fit<'n>(columns: &mut Vec<Column<'n>>, optional: &[&str], room: usize) -> Vec<&'n str> {
    let fits = |columns: &[Column], limit: usize| {
        columns.iter().map(|column| column.within(limit) + GAP).sum::<usize>() <= room + GAP
    };
    let mut given_up = Vec::new();
    for name in optional {
        if !fits(columns, READABLE_COLUMN)
            && let Some(position) = columns.iter().position(|column| column.name == *name)
        {
            given_up.push(columns.remove(position).name);
        }
    }
    let limit = (1..=room).rev().find(|limit| fits(columns, *limit)).unwrap_or(1);
    columns.iter_mut().for_each(|column| column.width = column.within(limit));
    given_up
}

/// `None` if it fits. The middle goes, since paths and URLs differ at both ends.
fn shorten(text: &str, width: usize) -> Option<String> {
    if display_width(text) <= width {
        return None;
    }
    let bytes_within = |characters: &mut dyn Iterator<Item = char>, room: usize| {
        let mut used = 0;
        let fitting = characters.take_while(|character| {
            used += display_width(character.encode_utf8(&mut [0; 4]));
            used <= room
        });
        fitting.map(char::len_utf8).sum::<usize>()
    };
    let beside_ellipsis = width - 1;
    let head = bytes_within(&mut text.chars(), beside_ellipsis / 2);
    let tail = bytes_within(&mut text.chars().rev(), beside_ellipsis.div_ceil(2));
    Some(format!("{}…{}", &text[..head], &text[text.len() - tail..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn table(rows: &[[&str; 3]], width: Option<usize>) -> String {
        let rows = rows.iter().map(|row| row.map(Cell::from).into());
        render(&["server", "path", "size"], &["size"], rows, Style { colour: false, width })
    }

    #[test]
    fn cuts_the_middle_of_a_long_cell_and_then_gives_up_a_column() {
        let rows = [["docs", "services/billing/.cursor/mcp.json:3", "12 KB"]];
        assert!(table(&rows, None).ends_with("\ndocs    services/billing/.cursor/mcp.json:3  12 KB\n"));
        assert!(table(&rows, Some(40)).ends_with("\ndocs    services/bil…r/mcp.json:3  12 KB\n"));
        assert_eq!(
            table(&rows, Some(32)),
            "SERVER  PATH\ndocs    services/bi…r/mcp.json:3\nA wider window also shows size.\n"
        );
    }

    #[test]
    fn leaves_out_an_empty_column() {
        assert_eq!(table(&[["docs", "", "1 KB"]], None), "SERVER  SIZE\ndocs    1 KB\n");
    }

    #[test]
    fn no_line_is_wider_than_the_terminal() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let mut cell = || (0..rng.usize(0..150)).filter_map(|_| rng.choice(['a', ' ', '語', 'é'])).collect();
            let cells: [String; 3] = [cell(), cell(), cell()];
            let width = rng.usize(20..160);
            let table = table(&[cells.each_ref().map(String::as_str)], Some(width));
            assert!(table.lines().all(|line| display_width(line) <= width), "{width}:\n{table}");
        }
    }
}
