//! The job graph as a Mermaid flowchart.

use crate::model::Fate;
use crate::workflow::Workflow;

const STYLES: &str = "  classDef run fill:#2da44e,color:#fff\n  classDef skip fill:#eee,color:#666,stroke-dasharray:4\n  classDef unknown fill:#d4a72c,color:#000\n";

pub fn mermaid(workflow: &Workflow<'_>, fates: Option<&[Fate]>) -> String {
    let mut chart = String::from("flowchart LR\n");
    for (index, job) in workflow.jobs.iter().enumerate() {
        let as_text = |c: char| {
            if c.is_ascii_alphanumeric() || "-_".contains(c) {
                c.to_string()
            } else {
                format!("#{};", u32::from(c))
            }
        };
        let class = fates
            .map(|fates| format!(":::{}", fates[index].word()))
            .unwrap_or_default();
        chart += &format!(
            "  j{index}[\"{}\"]{class}\n",
            job.id.chars().map(as_text).collect::<String>()
        );
    }
    for (index, job) in workflow.jobs.iter().enumerate() {
        job.needs
            .iter()
            .for_each(|need| chart += &format!("  j{need} --> j{index}\n"));
    }
    chart + if fates.is_some() { STYLES } else { "" }
}
