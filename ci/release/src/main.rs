//! `gw-release` packs the built programs. The same files give the same bytes, whoever packs them
//! and whenever.

mod archive;
mod bazel_module;
mod glibc;
mod packed;
mod platform;
mod program;
mod registry;
mod tarball;
mod wheel;

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Parser, Subcommand};

use glibc::Glibc;
use program::{Program, read};

#[derive(Parser)]
struct Cli {
    /// The folder to write to
    #[arg(long, default_value = ".")]
    out: PathBuf,
    /// The licence's text
    #[arg(long, default_value = "LICENSE")]
    licence: PathBuf,
    /// The oldest glibc on which the programs must run, if they are built for Linux
    #[arg(long, default_value = "2.28")]
    glibc: Glibc,
    /// A program to pack; repeatable
    #[arg(long = "program")]
    programs: Vec<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Only check the programs against --glibc, as the other commands do first
    Check,
    /// Write a tar archive and its checksum
    Archive {
        /// Bazel's status file
        status: PathBuf,
    },
    /// Write a Python wheel
    Wheel { pyproject: PathBuf, readme: PathBuf },
    /// Write the Bazel module over the archives of all platforms, and its entry for a registry
    Module {
        /// The root of this repository
        #[arg(long)]
        source: PathBuf,
        /// The folder of the platforms' archives
        #[arg(long)]
        archives: PathBuf,
        /// The project's address, below which its releases are downloaded
        #[arg(long)]
        url: String,
        /// The GitHub user who answers for the module in the registry
        #[arg(long)]
        maintainer: String,
    },
}

fn main() -> Result<()> {
    let cli = Cli::parse();
    let mut programs = Vec::new();
    for path in &cli.programs {
        let program = Program::read(path)?;
        glibc::require_enough(cli.glibc, &program)?;
        programs.push(program);
    }
    let needs_programs = !matches!(cli.command, Command::Module { .. });
    ensure!(
        !needs_programs || !programs.is_empty(),
        "name each program with --program"
    );
    let files = match &cli.command {
        Command::Module {
            source,
            archives,
            url,
            maintainer,
        } => {
            let url = url.trim_end_matches('/');
            registry::pack(source, archives, &registry::Home { url, maintainer })?
        }
        Command::Check => Vec::new(),
        Command::Archive { status } => archive::pack(
            &programs,
            read(&cli.licence)?,
            &String::from_utf8(read(status)?)?,
        )?,
        Command::Wheel { pyproject, readme } => {
            let metadata = wheel::metadata(
                &String::from_utf8(read(pyproject)?)?,
                &String::from_utf8(read(readme)?)?,
            )?;
            vec![wheel::pack(
                &programs,
                read(&cli.licence)?,
                metadata,
                cli.glibc,
            )?]
        }
    };
    for file in files {
        let path = cli.out.join(file.name);
        fs::create_dir_all(path.parent().unwrap_or(&cli.out))?;
        fs::write(path, file.content)?;
    }
    Ok(())
}
