//! The module's archive, and its entry as the Bazel Central Registry lays one out.

use std::path::Path;

use anyhow::{Context, Result};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::bazel_module;
use crate::packed::{Packed, VERSION};
use crate::tarball::tar_gz;

/// Where the project is published, and who answers for it in the registry.
pub struct Home<'a> {
    /// Such as `https://github.com/OWNER/gatewright`.
    pub url: &'a str,
    /// A GitHub user's name.
    pub maintainer: &'a str,
}

/// The folder `registry` in the result is a whole registry, so Bazel can also use it as it is.
pub fn pack(source: &Path, archives: &Path, home: &Home<'_>) -> Result<Vec<Packed>> {
    let downloads = format!("{}/releases/download/v{VERSION}", home.url);
    let archives = bazel_module::archives_in(archives)?;
    let mut files = bazel_module::files(source, &archives, &downloads)?;
    let presubmit = files
        .remove("bazel/registry/presubmit.yml")
        .context("give the repository's root as --source")?;
    let platforms: Vec<&str> = archives.iter().map(|it| it.platform.presubmit).collect();
    let presubmit = String::from_utf8(presubmit)?.replace("PLATFORMS", &platforms.join(", "));

    let module = Packed {
        name: format!("gatewright-{VERSION}-bazel.tar.gz"),
        content: tar_gz(&files)?,
    };
    let where_it_is = json!({
        "url": format!("{downloads}/{}", module.name),
        "integrity": format!("sha256-{}", STANDARD.encode(Sha256::digest(&module.content))),
        "strip_prefix": format!("gatewright-{VERSION}"),
    });
    let metadata = json!({
        "homepage": home.url,
        "maintainers": [{"github": home.maintainer}],
        "repository": [home.url.replace("https://github.com/", "github:")],
        "versions": [VERSION],
        "yanked_versions": {},
    });
    let entry = |name: &str, content: Vec<u8>| Packed {
        name: format!("registry/modules/gatewright/{name}"),
        content,
    };
    Ok(vec![
        entry("metadata.json", format!("{metadata:#}\n").into()),
        entry(
            &format!("{VERSION}/MODULE.bazel"),
            files["MODULE.bazel"].clone(),
        ),
        entry(
            &format!("{VERSION}/source.json"),
            format!("{where_it_is:#}\n").into(),
        ),
        entry(&format!("{VERSION}/presubmit.yml"), presubmit.into()),
        module,
    ])
}
