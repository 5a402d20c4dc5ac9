//! The tab-separated tables in `data/`.

/// A cell that holds only `-` is empty.
pub type Row<const COLUMNS: usize> = [Option<&'static str>; COLUMNS];

/// The rows below the heading.
pub fn rows<const COLUMNS: usize>(table: &'static str) -> impl Iterator<Item = Row<COLUMNS>> {
    table.lines().skip(1).map(|line| {
        let mut cells = line.split('\t');
        std::array::from_fn(|_| cells.next().filter(|cell| *cell != "-"))
    })
}
