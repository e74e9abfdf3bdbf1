//! `agent completions`: the files that a package installs beside the binary.

use crate::args::Cli;
use crate::failure::Outcome;
use clap::{Command, CommandFactory};
use clap_mangen::Man;
use std::io::{self, Write};

#[derive(clap::Args)]
pub struct Args {
    /// The shell that the script is for
    #[arg(required_unless_present = "man")]
    shell: Option<clap_complete::Shell>,
    /// Print the manual page, agent.1, in place of a script
    #[arg(long, conflicts_with = "shell")]
    man: bool,
}

pub fn run(args: Args) -> Outcome {
    // Gathered first, since clap_complete panics on a closed pipe.
    let mut text = Vec::new();
    match args.shell {
        Some(shell) => clap_complete::generate(shell, &mut Cli::command(), "agent", &mut text),
        None => manual(&mut text)?,
    }
    Ok(io::stdout().write_all(&text)?)
}

/// One page, with a section for each command.
fn manual(page: &mut Vec<u8>) -> io::Result<()> {
    let mut command = Cli::command().disable_help_subcommand(true);
    command.build();
    let man = Man::new(command.clone());
    man.render_title(page)?;
    man.render_name_section(page)?;
    man.render_synopsis_section(page)?;
    man.render_options_section(page)?;
    command.get_subcommands().try_for_each(|command| section(command, page))?;
    writeln!(page, ".SH \"EXIT STATUS\"\n0 done, 1 failed, 2 wrong usage, 3 refused by the gate.")
}

fn section(command: &Command, page: &mut Vec<u8>) -> io::Result<()> {
    if !command.is_subcommand_required_set() {
        let (man, mut parts) = (Man::new(command.clone()), Vec::new());
        man.render_description_section(&mut parts)?;
        man.render_synopsis_section(&mut parts)?;
        man.render_options_section(&mut parts)?;
        writeln!(page, ".SH \"{}\"", command.get_bin_name().unwrap_or_default().to_uppercase())?;
        for line in String::from_utf8_lossy(&parts).lines() {
            writeln!(page, "{}", if line.starts_with(".SH") { ".PP" } else { line })?;
        }
    }
    command.get_subcommands().try_for_each(|command| section(command, page))
}
