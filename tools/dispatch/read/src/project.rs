//! A project, read once, and the plan that it gives for any request.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::context::{self, Context};
use crate::glossary::Glossary;
use crate::models::{Catalog, Recommendation};
use crate::{Charter, KeywordOnly, Profile, Refusal, Roster, Route, Scan, installed, router};

const GENERIC_ID: &str = "generic-agent";

pub struct Project {
    pub charter: Charter,
    pub roster: Roster,
    /// What is wrong and stops nothing.
    pub warnings: Vec<String>,
    glossary: Glossary,
    catalog: Option<Catalog>,
    generic: Profile,
}

pub struct Plan<'a> {
    pub route: Route<'a>,
    pub context: Context,
    pub glossary: Scan,
    pub recommendation: Option<Recommendation<'a>>,
}

impl Project {
    pub fn load(root: &Path, model_catalog: Option<PathBuf>) -> Result<Self> {
        let charter = Charter::load(root)?;
        let load_catalog = || {
            model_catalog
                .or_else(installed::model_catalog)
                .map(|path| Catalog::load(&path))
                .transpose()
        };
        let (roster, catalog) = rayon::join(|| Roster::load(root, &charter), load_catalog);
        let mut warnings: Vec<String> = roster
            .problems
            .iter()
            .map(|it| {
                format!(
                    "{}:{}: {}; the profile is not used",
                    it.file,
                    it.line,
                    it.message()
                )
            })
            .collect();
        warnings.extend(
            charter
                .org_packs
                .iter()
                .filter(|pack| !pack.is_dir())
                .map(|pack| format!("the org pack {} is missing; fetch it", pack.display())),
        );
        warnings.extend(
            catalog
                .as_ref()
                .err()
                .map(|why| format!("no model is recommended: {why:#}")),
        );
        let installed_generic = roster
            .active
            .iter()
            .find(|profile| profile.id == GENERIC_ID)
            .cloned();
        let generic = installed_generic.unwrap_or_else(|| Profile {
            id: GENERIC_ID.into(),
            name: "Generic Agent".into(),
            ..Profile::default()
        });
        Ok(Self {
            glossary: Glossary::load(root),
            catalog: catalog.ok().flatten(),
            charter,
            roster,
            warnings,
            generic,
        })
    }

    pub fn plan(
        &self,
        request: &str,
        profile: Option<&str>,
        keyword_only: KeywordOnly,
    ) -> Result<Plan<'_>, Refusal<'_>> {
        let route = match profile {
            Some(id) => router::exact(id, &self.roster.active)?,
            None if self.charter.is_empty() => router::fallback(request, &self.generic),
            None => router::route(request, &self.roster.active, keyword_only)?,
        };
        let (profile, action) = (route.winner.profile, route.winner.action);
        let recommendation = self
            .catalog
            .as_ref()
            .and_then(|catalog| catalog.recommend(action, profile));
        Ok(Plan {
            context: context::build(&self.charter, profile, action),
            glossary: self.glossary.scan(request),
            recommendation,
            route,
        })
    }
}
