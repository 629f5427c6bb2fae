//! Splits a row of a table into its cells.

/// `row` starts with `|`. Whatever follows its last `|` is not a cell.
pub(super) fn cells(row: &str) -> Vec<String> {
    let mut cells = Vec::new();
    let mut cell = String::new();
    let mut chars = row.chars().skip(1);
    while let Some(c) = chars.next() {
        match c {
            '|' => {
                // A line feed can only have been written as `\n`, so it is content and stays.
                let trimmed = cell.trim_matches(|c: char| c.is_whitespace() && c != '\n');
                cells.push(trimmed.to_owned());
                cell.clear();
            }
            '\\' => match chars.next() {
                Some('n') => cell.push('\n'),
                Some(escaped @ ('|' | '\\')) => cell.push(escaped),
                Some(other) => cell.extend(['\\', other]),
                None => break,
            },
            _ => cell.push(c),
        }
    }
    cells
}
