//! The grammar. Text between a heading and its first child is description, whatever it looks like.

use super::{Block, Document, Heading, Keywords, Step};

pub fn parse(text: &str) -> Document<'_> {
    let document = Document {
        keywords: Keywords::english(),
        blocks: Vec::new(),
        errors: Vec::new(),
    };
    let mut parser = Parser {
        document,
        tags: Vec::new(),
        fence: None,
        width: None,
    };
    let mut last = 1;
    for (number, line) in (1..).zip(text.lines()) {
        last = number;
        if let Err(message) = parser.line(number, line.trim()) {
            parser.document.errors.push((number, message));
        }
    }
    let unclosed = parser
        .fence
        .map(|(line, fence)| (line, format!("close this doc string with {fence}")));
    let dangling = parser
        .tags
        .first()
        .map(|tag| (last, format!("{tag} has nothing under it; remove it")));
    parser.document.errors.extend(unclosed.or(dangling));
    parser.document
}

struct Parser<'a> {
    document: Document<'a>,
    /// Waiting for their heading.
    tags: Vec<&'a str>,
    /// Where the open doc string began, and what closes it.
    fence: Option<(usize, &'a str)>,
    /// Of the table being read.
    width: Option<usize>,
}

impl<'a> Parser<'a> {
    fn line(&mut self, number: usize, line: &'a str) -> Result<(), String> {
        let keywords = self.document.keywords;
        if let Some((_, fence)) = self.fence {
            self.fence = self.fence.filter(|_| !line.starts_with(fence));
            self.last_step()
                .into_iter()
                .for_each(|step| step.doc_string.push((number, line)));
            return Ok(());
        }
        if line.is_empty() || line.starts_with('#') {
            return self.comment(line);
        }
        let width = self.width.take();
        if line.starts_with('@') {
            return self.tag_line(line);
        }
        if let Some((heading, name)) = keywords
            .heading(line)
            .filter(|(heading, _)| self.can_open(*heading))
        {
            let tags = std::mem::take(&mut self.tags);
            self.document.blocks.push(Block {
                heading,
                line: number,
                name,
                tags,
                description: Vec::new(),
                steps: Vec::new(),
                rows: Vec::new(),
            });
            return Ok(());
        }
        if let Some(tag) = std::mem::take(&mut self.tags).first() {
            return Err(format!(
                "{tag} must stand above a Feature, Rule, Scenario or Examples, and this line is none"
            ));
        }
        let block = self
            .document
            .blocks
            .last_mut()
            .ok_or("start the file with `Feature:`")?;
        let holds_steps = matches!(
            block.heading,
            Heading::Background | Heading::Scenario | Heading::Outline
        );
        let fence = ["\"\"\"", "```"]
            .into_iter()
            .find(|fence| line.starts_with(fence));
        match (
            keywords.step(line).filter(|_| holds_steps),
            block.steps.last_mut(),
        ) {
            (Some((kind, text)), _) => block.steps.push(Step {
                line: number,
                kind,
                text,
                table: Vec::new(),
                doc_string: Vec::new(),
            }),
            (_, Some(step))
                if line.starts_with('|') && (step.table.is_empty() || width.is_some()) =>
            {
                step.table.push((number, line));
                return self.row(width, cells(line).len());
            }
            (_, Some(step)) if fence.is_some() && step.doc_string.is_empty() => {
                step.doc_string.push((number, line));
                self.fence = fence.map(|fence| (number, fence));
            }
            _ if block.heading == Heading::Examples && line.starts_with('|') => {
                let (header, row) = (
                    block.rows.first().map(|(_, header)| header.len()),
                    cells(line),
                );
                let own = row.len();
                block.rows.push((number, row));
                return self.row(header, own);
            }
            (_, None) if block.rows.is_empty() => block.description.push((number, line)),
            _ => {
                return Err(format!(
                    "`{line:.40}` cannot stand here; check its keyword, or start the line with `#`"
                ));
            }
        }
        Ok(())
    }

    fn last_step(&mut self) -> Option<&mut Step<'a>> {
        self.document.blocks.last_mut()?.steps.last_mut()
    }

    fn comment(&mut self, line: &str) -> Result<(), String> {
        let language = || {
            line.strip_prefix('#')?
                .trim_start()
                .strip_prefix("language")?
                .trim_start()
                .strip_prefix(':')
                .map(str::trim)
        };
        let is_name = |name: &&str| {
            !name.is_empty()
                && name
                    .chars()
                    .all(|c| c.is_ascii_alphabetic() || c == '-' || c == '_')
        };
        if let Some(name) = language()
            .filter(is_name)
            .filter(|_| self.document.blocks.is_empty() && self.tags.is_empty())
        {
            self.document.keywords = Keywords::of(name).ok_or_else(|| {
                format!("Gherkin has no language `{name}`; use a code such as `fr`")
            })?;
        }
        Ok(())
    }

    fn tag_line(&mut self, line: &'a str) -> Result<(), String> {
        let comment = line
            .match_indices('#')
            .map(|(at, _)| at)
            .find(|&at| line[..at].ends_with(char::is_whitespace));
        let line = &line[..comment.unwrap_or(line.len())];
        let starts: Vec<usize> = line
            .match_indices('@')
            .map(|(at, _)| at)
            .chain([line.len()])
            .collect();
        let tags: Vec<&str> = starts
            .windows(2)
            .map(|ends| line[ends[0]..ends[1]].trim())
            .collect();
        if let Some(tag) = tags.iter().find(|tag| tag.contains(char::is_whitespace)) {
            return Err(format!("`{tag:.40}` is no tag; a tag holds no space"));
        }
        self.tags.extend(tags);
        Ok(())
    }

    fn can_open(&self, heading: Heading) -> bool {
        use Heading::{Background, Examples, Feature, Outline, Rule, Scenario};
        match (
            heading,
            self.document.blocks.last().map(|block| block.heading),
        ) {
            (Feature, last) => last.is_none(),
            (Background, Some(Feature | Rule)) => self.tags.is_empty(),
            (Rule | Scenario | Outline, Some(_))
            | (Examples, Some(Scenario | Outline | Examples)) => true,
            _ => false,
        }
    }

    fn row(&mut self, width: Option<usize>, own: usize) -> Result<(), String> {
        let width = *self.width.insert(width.unwrap_or(own));
        if own == width {
            Ok(())
        } else {
            Err(format!(
                "this row has {own} cells and the first has {width}; make them equal"
            ))
        }
    }
}

/// Whatever follows the last `|` is no cell.
fn cells(row: &str) -> Vec<String> {
    let (mut cells, mut cell, mut chars) = (Vec::new(), String::new(), row.chars().skip(1));
    while let Some(c) = chars.next() {
        match c {
            '|' => cells.push(
                std::mem::take(&mut cell)
                    .trim_matches(|c: char| c.is_whitespace() && c != '\n')
                    .to_owned(),
            ),
            '\\' => match chars.next() {
                Some('n') => cell.push('\n'),
                Some(escaped @ ('|' | '\\')) => cell.push(escaped),
                other => cell.extend(Some('\\').into_iter().chain(other)),
            },
            _ => cell.push(c),
        }
    }
    cells
}
