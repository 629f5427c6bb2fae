//! `--generate`: a program's man page and shell completions, from the definitions of its `--help`.

use std::ffi::OsString;
use std::io::{self, Write};

use anyhow::Result;
use clap::{Arg, Command};
use clap_complete::Shell;
use clap_mangen::Man;

use crate::output;

const NAME: &str = "generate";

pub fn argument() -> Arg {
    Arg::new(NAME)
        .long(NAME)
        .help("Print the man page, or a shell's completions")
        .help_heading("Common options")
        .value_name("WHAT")
        .value_parser(["man", "bash", "zsh", "fish", "powershell"])
        .exclusive(true)
}

/// Whether the first argument is `--generate`, or so like it that clap should suggest that.
pub fn is_requested(args: &[OsString]) -> bool {
    args.get(1)
        .is_some_and(|first| first.to_string_lossy().starts_with("--gen"))
}

pub fn print_and_exit(program: Command, args: Vec<OsString>) -> ! {
    // The flag is parsed on its own, because the program itself may require a subcommand.
    let matches = Command::default().arg(argument()).get_matches_from(args);
    let what = matches.get_one::<String>(NAME);
    let exit_code = match print(program, what.map_or("man", String::as_str)) {
        Ok(()) => 0,
        Err(_) => 2,
    };
    std::process::exit(exit_code)
}

fn print(program: Command, what: &str) -> Result<()> {
    let text = match what.parse::<Shell>() {
        Ok(shell) => completions(program, shell),
        Err(_) => man_page(program)?,
    };
    output::bytes(&text)
}

fn completions(mut program: Command, shell: Shell) -> Vec<u8> {
    let name = program.get_name().to_owned();
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut program, name, &mut script);
    script
}

/// One page holds the program and every subcommand.
fn man_page(program: Command) -> io::Result<Vec<u8>> {
    let mut program = program.disable_help_subcommand(true);
    program.build();
    let mut page = Vec::new();
    let man = Man::new(program.clone());
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    write_sections(&program, &mut page)?;
    Ok(page)
}

/// Writes a section for `command`, and then one for each command below it.
fn write_sections(command: &Command, page: &mut Vec<u8>) -> io::Result<()> {
    let full_name = command.get_bin_name().unwrap_or(command.get_name());
    writeln!(page, ".SH \"{}\"", full_name.to_uppercase())?;

    let man = Man::new(command.clone());
    let mut body = Vec::new();
    man.render_description_section(&mut body)?;
    man.render_synopsis_section(&mut body)?;
    man.render_options_section(&mut body)?;
    // In roff, `.SH` starts a section and `.SS` a subsection.
    let as_subsections = String::from_utf8_lossy(&body).replace("\n.SH ", "\n.SS ");
    page.extend(as_subsections.bytes());

    for subcommand in command.get_subcommands() {
        write_sections(subcommand, page)?;
    }
    Ok(())
}
