//! A workflow with one guard or one `needs` entry taken out, in every possible way.

/// Each with a description of what is missing.
pub fn of(workflow: &str) -> Vec<(String, String)> {
    let lines: Vec<&str> = workflow.lines().collect();
    let mut mutants = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let replacements = if let Some(list) = line.strip_prefix("    needs: [") {
            let needs: Vec<&str> = list.trim_end_matches(']').split(", ").collect();
            let without = |gone: &&str| {
                needs
                    .iter()
                    .filter(|it| *it != gone)
                    .copied()
                    .collect::<Vec<_>>()
                    .join(", ")
            };
            needs
                .iter()
                .map(|gone| (*gone, format!("    needs: [{}]", without(gone))))
                .collect()
        } else if let Some(condition) = line.strip_prefix("    if: ") {
            let terms = condition
                .split(" && ")
                .flat_map(|part| part.split(" || "))
                .map(|term| term.trim_matches(['(', ')']));
            let joined = terms.flat_map(|term| {
                ["&&", "||"].into_iter().flat_map(move |op| {
                    [
                        (term, format!("{term} {op} ")),
                        (term, format!(" {op} {term}")),
                    ]
                })
            });
            joined
                .filter(|(_, text)| line.contains(text))
                .map(|(term, text)| (term, line.replace(&text, "")))
                .chain([(condition, String::new())])
                .collect()
        } else {
            Vec::new()
        };
        for (gone, replacement) in replacements {
            mutants.push((
                format!("`{gone}` on line {}", index + 1),
                [&lines[..index], &[&replacement], &lines[index + 1..]]
                    .concat()
                    .join("\n"),
            ));
        }
    }
    mutants
}
