//! Makes every copy of a workflow that lacks one guard or one `needs` entry of one job.

pub struct Mutant {
    /// What was taken out, and from which line.
    pub removed: String,
    pub workflow: String,
}

/// One line with a part taken out.
struct Removal<'a> {
    removed: &'a str,
    remaining_line: String,
}

pub fn of(workflow: &str) -> Vec<Mutant> {
    let lines: Vec<&str> = workflow.lines().collect();
    let mut mutants = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        // A job's own keys are indented by four spaces.
        let removals = if let Some(list) = line.strip_prefix("    needs: [") {
            without_each_need(list.trim_end_matches(']'))
        } else if let Some(condition) = line.strip_prefix("    if: ") {
            without_each_term(line, condition)
        } else {
            continue;
        };
        for removal in removals {
            let mut mutated = lines.clone();
            mutated[index] = &removal.remaining_line;
            mutants.push(Mutant {
                removed: format!("`{}` on line {}", removal.removed, index + 1),
                workflow: mutated.join("\n"),
            });
        }
    }
    mutants
}

fn without_each_need(list: &str) -> Vec<Removal<'_>> {
    let mut removals = Vec::new();
    for removed in list.split(", ") {
        let others: Vec<&str> = list.split(", ").filter(|job| *job != removed).collect();
        removals.push(Removal {
            removed,
            remaining_line: format!("    needs: [{}]", others.join(", ")),
        });
    }
    removals
}

/// Takes out each term of the condition with an operator beside it, and then the whole line.
fn without_each_term<'a>(line: &str, condition: &'a str) -> Vec<Removal<'a>> {
    let mut removals = Vec::new();
    for term in condition.split(" && ").flat_map(|part| part.split(" || ")) {
        let term = term.trim_matches(['(', ')']);
        for with_operator in [
            format!("{term} && "),
            format!(" && {term}"),
            format!("{term} || "),
            format!(" || {term}"),
        ] {
            if line.contains(&with_operator) {
                removals.push(Removal {
                    removed: term,
                    remaining_line: line.replace(&with_operator, ""),
                });
            }
        }
    }
    removals.push(Removal {
        removed: condition,
        remaining_line: String::new(),
    });
    removals
}
