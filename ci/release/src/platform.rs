//! The platforms that a release can have an archive for.

use crate::packed::VERSION;

/// Rust and Bazel's `@platforms` have the same names for these systems and processors.
pub struct Platform {
    pub os: &'static str,
    pub cpu: &'static str,
    /// The machines on which the Bazel Central Registry tests it.
    pub presubmit: &'static str,
}

pub const PLATFORMS: [Platform; 5] = [
    Platform {
        os: "linux",
        cpu: "x86_64",
        presubmit: "ubuntu2404",
    },
    Platform {
        os: "linux",
        cpu: "aarch64",
        presubmit: "ubuntu2204_arm64",
    },
    Platform {
        os: "macos",
        cpu: "aarch64",
        presubmit: "macos_arm64",
    },
    Platform {
        os: "macos",
        cpu: "x86_64",
        presubmit: "macos",
    },
    Platform {
        os: "windows",
        cpu: "x86_64",
        presubmit: "windows",
    },
];

impl Platform {
    pub fn archive(&self) -> String {
        format!("gatewright-{VERSION}-{}-{}.tar.gz", self.os, self.cpu)
    }

    pub fn repository(&self) -> String {
        format!("{}_{}", self.os, self.cpu)
    }
}
