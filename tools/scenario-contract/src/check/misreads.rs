//! Valid Gherkin that the Rust runner (cucumber 0.23, gherkin 0.16) refuses or reads another way.

use crate::check::problem::Problem;
use crate::gherkin::Document;
use crate::rules;

const UNKNOWN_LANGUAGES: [&str; 3] = ["amh", "be", "ml"];

pub fn problems(document: &Document<'_>, text: &str) -> Vec<Problem> {
    let mut found: Vec<(usize, &str, &str)> = Vec::new();
    let lines: Vec<&str> = text.lines().collect();
    let numbered = || (1..).zip(lines.iter().copied());
    found.extend(
        numbered()
            .filter(|(_, line)| line[..line.len() - line.trim_start().len()].contains('\u{a0}'))
            .map(|(at, _)| {
                (
                    at,
                    "drops a line indented with no-break spaces",
                    "use plain ones",
                )
            }),
    );
    if let Some((at, _)) = numbered()
        .take(document.blocks.first().map_or(0, |it| it.line))
        .find(|(_, line)| line.starts_with('#') && line.replace(' ', "").starts_with("#language:"))
    {
        found.extend(
            text.lines()
                .take(at - 1)
                .any(|line| !line.trim().is_empty())
                .then_some((at, "refuses a comment above `# language:`", "move it below")),
        );
        found.extend(
            UNKNOWN_LANGUAGES
                .contains(&document.keywords.language.as_str())
                .then_some((at, "does not know this language", "use another")),
        );
    }
    for (index, block) in document.blocks.iter().enumerate() {
        let starts_as_keyword = |line: &str| {
            document
                .keywords
                .headings
                .iter()
                .any(|(keyword, _)| line.starts_with(keyword))
        };
        found.extend(
            block
                .description
                .iter()
                .filter(|(_, line)| starts_as_keyword(line))
                .map(|(at, _)| {
                    (
                        *at,
                        "refuses a description that starts like a keyword",
                        "reword it",
                    )
                }),
        );
        found.extend(
            block
                .tags
                .iter()
                .any(|tag| tag.starts_with("@retry"))
                .then_some((
                    block.line,
                    "retries any scenario with a tag that starts with `retry`",
                    "rename it",
                )),
        );
        let rows = block
            .rows
            .iter()
            .filter_map(|(at, _)| Some((*at, *lines.get(at - 1)?)));
        for (at, row) in rows.chain(
            block
                .steps
                .iter()
                .flat_map(|step| step.table.iter().copied()),
        ) {
            let odd_escape = row
                .replace(r"\\", "")
                .replace(r"\|", "")
                .replace(r"\n", "")
                .contains('\\');
            found.extend((odd_escape || !row.trim_end().ends_with('|')).then_some((
                at,
                "refuses a lone backslash in a row, and text after its last `|`",
                "double or remove it",
            )));
        }
        let headers: Vec<_> = if block.steps.is_empty() {
            &[]
        } else {
            document.examples_of(index)
        }
        .iter()
        .filter_map(|it| it.rows.first())
        .collect();
        for step in &block.steps {
            let inner = step.doc_string.iter().skip(1).filter(|(_, line)| {
                line.get(1..)
                    .is_some_and(|it| it.contains(&step.doc_string[0].1[..3]))
            });
            found.extend(inner.map(|(at, _)| {
                (
                    *at,
                    "ends a doc string at a fence in the middle of a line",
                    "use the other kind of fence",
                )
            }));
            found.extend(
                step.doc_string
                    .first()
                    .filter(|(_, fence)| fence.len() > 3)
                    .map(|(at, _)| {
                        (
                            *at,
                            "takes a doc string's media type for content",
                            "remove it",
                        )
                    }),
            );
            found.extend(
                (!step.table.is_empty() && !step.doc_string.is_empty()).then_some((
                    step.line,
                    "refuses a step with both a table and a doc string",
                    "split it",
                )),
            );
            let mut placeholders = step
                .text
                .split('<')
                .skip(1)
                .filter_map(|rest| rest.split_once('>'))
                .map(|(name, _)| name)
                .filter(|name| !name.is_empty() && !name.contains(' '));
            let is_unknown = placeholders.any(|name| {
                headers
                    .iter()
                    .any(|(_, header)| !header.iter().any(|column| column == name))
            });
            found.extend(is_unknown.then_some((
                step.line,
                "refuses a `<name>` that is no column",
                "add the column",
            )));
        }
    }
    found
        .into_iter()
        .map(|(line, what, fix)| {
            Problem::new(
                rules::RUNNER_MISREADS,
                line,
                format!("the Rust runner {what}"),
                fix,
            )
        })
        .collect()
}
