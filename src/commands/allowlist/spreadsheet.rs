//! A list that a spreadsheet saved, with a header, columns or quotes.

use crate::base::prose::is_one_of;

const DELIMITERS: [char; 3] = [',', ';', '\t'];
/// The headings of the column that has the entries, the surest first. A sheet may have one column for each kind.
const HEADINGS: [&[&str]; 3] = [
    &[
        "entry", "entries", "pattern", "patterns", "value", "allowlist", "allowlist entry", "command or url",
        "command/url",
    ],
    &["command", "commands", "url", "urls", "server url", "endpoint"],
    &["server", "servers", "mcp server", "mcp servers"],
];

/// One entry a line, each on the line that it had. `is_csv` goes by the file's name. The error names the cause.
pub fn to_lines(text: &str, is_csv: bool) -> Result<String, String> {
    let mut lines: Vec<_> = text.lines().map(|line| if is_content(line) { line } else { "" }).collect();
    if let Some((position, (delimiter, columns))) = find_header(&lines) {
        lines[..=position].fill("");
        let rows = lines.iter().enumerate().map(|(index, line)| entry_in(line, delimiter, &columns, index + 1));
        return Ok(rows.collect::<Result<Vec<_>, _>>()?.join("\n"));
    }
    let rows = lines.iter().enumerate().map(|(index, line)| match lone_cell(line.trim(), is_csv) {
        Some(entry) => Ok(entry),
        None => Err(format!(
            "line {} has several columns, and no header says which is the entry; \
             head that column `Entry`, or save it alone",
            index + 1
        )),
    });
    Ok(rows.collect::<Result<Vec<_>, _>>()?.join("\n"))
}

/// Excel may start a file with `sep=;`.
fn is_content(line: &str) -> bool {
    let line = line.trim().trim_matches(DELIMITERS);
    !line.is_empty() && !line.trim_start_matches('"').starts_with('#') && line != "sep="
}

fn cells(line: &str, delimiter: char) -> Vec<String> {
    if !line.contains('"') {
        return line.split(delimiter).map(|cell| without_quotes(cell.trim())).collect();
    }
    let mut builder = csv::ReaderBuilder::new();
    builder.has_headers(false).delimiter(delimiter as u8).trim(csv::Trim::All);
    let record = builder.from_reader(line.as_bytes()).into_records().next().and_then(Result::ok);
    record.iter().flatten().map(without_quotes).collect()
}

/// Rows of one cell may stand above a header of several columns, as a title does.
fn find_header(lines: &[&str]) -> Option<(usize, (char, Vec<usize>))> {
    let mut rows = lines.iter().enumerate().filter(|(_, line)| !line.is_empty());
    let (first, line) = rows.clone().next()?;
    header(line).map(|header| (first, header)).or_else(|| {
        let is_title = |line: &str| !line.trim().trim_end_matches(DELIMITERS).contains(DELIMITERS) && !is_entry(line);
        let (position, line) = rows.find(|(_, line)| !is_title(line))?;
        Some((position, header(line)?))
    })
}

fn is_entry(text: &str) -> bool {
    text.contains("://") || text.contains(['@', '*']) || text.contains(" -")
}

/// The delimiter and the columns of entries, if this line is a header.
fn header(line: &str) -> Option<(char, Vec<usize>)> {
    let delimiter = DELIMITERS.into_iter().max_by_key(|delimiter| line.matches(*delimiter).count())?;
    let cells = cells(line, delimiter);
    if cells.iter().any(|cell| is_entry(cell)) {
        return None;
    }
    let headed = |names: &[&str]| (0..cells.len()).filter(|&at| is_one_of(&cells[at], names)).collect::<Vec<_>>();
    let columns = HEADINGS.into_iter().map(headed).find(|columns| !columns.is_empty())?;
    // `Command,acme` is a row that gives an entry's kind.
    let is_row = cells.len() == 2 && is_one_of(&cells[0], &["command", "url"]) && cells[1].contains(['.', '/', ' ']);
    // A line holds no line break, so under a lone heading a comma stays part of its entry.
    (!is_row).then_some((if cells.len() == 1 { '\n' } else { delimiter }, columns))
}

fn entry_in(line: &str, delimiter: char, columns: &[usize], number: usize) -> Result<String, String> {
    if delimiter == '\n' {
        return Ok(without_quotes(line.trim()));
    } else if line.matches('"').count() % 2 == 1 && delimiter != '\t' {
        return Err(format!("the quotes on line {number} do not close; a cell must not hold a line break"));
    }
    let cells = cells(line, delimiter);
    let mut entries = columns.iter().filter_map(|column| cells.get(*column)).filter(|cell| !cell.is_empty());
    match (entries.next(), entries.next()) {
        (entry, None) => Ok(entry.cloned().unwrap_or_default()),
        _ => Err(format!("line {number} has an entry in two columns; give each entry a row of its own")),
    }
}

/// `None` if the line has several columns. In plain text, a comma is more often part of an entry, as in `--tools a,b`.
fn lone_cell(line: &str, is_csv: bool) -> Option<String> {
    let line = line.trim_end_matches(DELIMITERS);
    let unquoted = without_quotes(line);
    let Some((first, rest)) = line.split_once(DELIMITERS).filter(|_| unquoted == line) else { return Some(unquoted) };
    let starts_with_label = !first.contains([' ', '/']);
    let has_tab = line.split(" # ").next().is_some_and(|entry| entry.trim().contains('\t'));
    let is_beside_quotes = (first.starts_with('"') && first.ends_with('"')) || rest.trim_start().starts_with('"');
    let may_hold_json = line.contains(['{', '[']);
    let has_columns = is_csv || starts_with_label || has_tab || (is_beside_quotes && !may_hold_json);
    (!has_columns).then_some(unquoted)
}

/// Takes off one pair of quotes that encloses the whole text.
fn without_quotes(text: &str) -> String {
    let inside = |(open, close): (char, char)| {
        let inside = text.strip_prefix(open)?.strip_suffix(close)?;
        (!inside.replace("\"\"", "").contains([open, close])).then(|| inside.replace("\"\"", "\""))
    };
    [('"', '"'), ('“', '”'), ('\'', '\''), ('‘', '’')].into_iter().find_map(inside).unwrap_or_else(|| text.to_owned())
}
