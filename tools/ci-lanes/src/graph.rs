//! The job graph as a Mermaid flowchart.

use crate::model::Fate;
use crate::workflow::Workflow;

/// There is a class for each [`Fate`], named by its word.
const CLASS_DEFINITIONS: &str = concat!(
    "  classDef run fill:#2da44e,color:#fff\n",
    "  classDef skip fill:#eee,color:#666,stroke-dasharray:4\n",
    "  classDef unknown fill:#d4a72c,color:#000\n",
);

/// With `fates`, which has one for each job, the jobs are coloured by whether they run.
pub fn mermaid(workflow: &Workflow<'_>, fates: Option<&[Fate]>) -> String {
    let mut chart = String::from("flowchart LR\n");
    for (index, job) in workflow.jobs.iter().enumerate() {
        chart += &format!("  j{index}[\"{}\"]", label(job.id));
        if let Some(fates) = fates {
            chart += &format!(":::{}", fates[index].word());
        }
        chart.push('\n');
    }
    for (index, job) in workflow.jobs.iter().enumerate() {
        for need in &job.needs {
            chart += &format!("  j{need} --> j{index}\n");
        }
    }
    if fates.is_some() {
        chart += CLASS_DEFINITIONS;
    }
    chart
}

/// A job's id, with each character that could be markup written as a Mermaid entity.
fn label(id: &str) -> String {
    let mut label = String::new();
    for character in id.chars() {
        if character.is_ascii_alphanumeric() || matches!(character, '-' | '_') {
            label.push(character);
        } else {
            label += &format!("#{};", u32::from(character));
        }
    }
    label
}
