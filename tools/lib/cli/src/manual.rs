//! `--generate`: a program's man page and shell completions, from the same definitions as its `--help`.

use std::io::{self, Write};

use clap::{Arg, Command};
use clap_complete::Shell;
use clap_mangen::Man;

pub const FLAG: &str = "--generate";

pub fn argument() -> Arg {
    Arg::new("generate")
        .long(FLAG.trim_start_matches('-'))
        .help("Print the man page, or a shell's completions")
        .help_heading("Common options")
        .value_name("WHAT")
        .value_parser(["man", "bash", "zsh", "fish", "powershell"])
        .exclusive(true)
}

pub fn generate(mut program: Command, what: &str) -> io::Result<Vec<u8>> {
    let (name, mut text) = (program.get_name().to_owned(), Vec::new());
    if let Ok(shell) = what.parse::<Shell>() {
        clap_complete::generate(shell, &mut program, name, &mut text);
    } else {
        program = program.disable_help_subcommand(true);
        program.build();
        let page = Man::new(program.clone());
        page.render_title(&mut text)?;
        page.render_name_section(&mut text)?;
        sections(&program, &mut text)?;
    }
    Ok(text)
}

/// One page holds every subcommand.
fn sections(command: &Command, text: &mut Vec<u8>) -> io::Result<()> {
    let (page, mut own) = (Man::new(command.clone()), Vec::new());
    writeln!(
        text,
        ".SH \"{}\"",
        command
            .get_bin_name()
            .unwrap_or(command.get_name())
            .to_uppercase()
    )?;
    page.render_description_section(&mut own)?;
    page.render_synopsis_section(&mut own)?;
    page.render_options_section(&mut own)?;
    text.extend(
        String::from_utf8_lossy(&own)
            .replace("\n.SH ", "\n.SS ")
            .bytes(),
    );
    command
        .get_subcommands()
        .try_for_each(|subcommand| sections(subcommand, text))
}
