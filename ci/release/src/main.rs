//! `gw-release` packs the built programs. The same files give the same bytes, whoever packs them
//! and whenever.

mod archive;
mod glibc;
mod packed;
mod program;
mod wheel;

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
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
    #[arg(long)]
    glibc: Glibc,
    /// A program to pack; repeatable
    #[arg(long = "program", required = true)]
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
}

fn main() -> Result<()> {
    let cli = Cli::parse();
    let mut programs = Vec::new();
    for path in &cli.programs {
        let program = Program::read(path)?;
        glibc::require_enough(cli.glibc, &program)?;
        programs.push(program);
    }
    let files = match &cli.command {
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
    fs::create_dir_all(&cli.out)?;
    for file in files {
        fs::write(cli.out.join(file.name), file.content)?;
    }
    Ok(())
}
