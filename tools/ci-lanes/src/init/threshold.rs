//! Whether the workflow blocks a change for its coverage. A team that has no such rule gets none.

use anyhow::Result;
use gw_files::config;
use gw_files::yaml::Node;
use gw_project::{CoverageSettings, Project, RepoPath};

#[derive(Clone, Copy)]
pub enum Threshold {
    /// `coverage-diff` finds it in the config by itself.
    InConfig,
    Percent(f64),
    None,
}

impl Threshold {
    /// `folder` is where the tests run, and `asked` is the user's flag.
    pub fn of(project: &Project<'_>, folder: RepoPath<'_>, asked: Option<u8>) -> Result<Self> {
        if let Some(percent) = asked {
            return Ok(Self::Percent(percent.into()));
        }
        let text = project.tree().text(RepoPath::new(config::FILE));
        let config = text.ok().and_then(|text| Node::parse(&text).ok());
        let section = config.as_ref().and_then(|it| it.get("coverage-diff"));
        if section.is_some_and(|it| it.get("fail_under").is_some()) {
            return Ok(Self::InConfig);
        }
        let settings = CoverageSettings::find(project.tree(), folder, &|_| None)?;
        let of_coverage =
            settings.and_then(|it| it.fail_under.or(it.uses_covdefaults.then_some(100.0)));
        let options = project.pytest_addopts(folder).join("=");
        let of_pytest = options
            .split('=')
            .skip_while(|word| *word != "--cov-fail-under")
            .nth(1);
        let percent = of_pytest.and_then(|it| it.parse().ok()).or(of_coverage);
        let percent = percent.filter(|it| *it > 0.0 && *it <= 100.0);
        Ok(percent.map_or(Self::None, Self::Percent))
    }

    /// What follows `coverage-diff REPORT --github` in the workflow.
    pub fn end_of_command(self) -> String {
        match self {
            Self::InConfig => String::new(),
            Self::Percent(percent) => format!(" --fail-under {percent}"),
            Self::None => {
                " --fail-under 0 || echo '::warning::The changed lines could not be scored.'".into()
            }
        }
    }
}
