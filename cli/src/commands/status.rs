//! `agent computer status`: what is installed, and which backend would be chosen.

use super::plugin::catalogue;
use crate::failure::Outcome;
use agent_core::text::{inert, json_line};
use agent_plugins::Status;
use std::io::{self, Write};

#[derive(clap::Args)]
pub struct Args {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Outcome {
    let status = catalogue()?.status();
    let text = if args.json { json_line(&serde_json::json!(status)) } else { describe(&status) };
    Ok(writeln!(io::stdout(), "{text}")?)
}

pub fn describe(status: &Status) -> String {
    let backend = match (&status.backend, &status.mechanism) {
        (Some(backend), Some(mechanism)) => format!("{backend} ({mechanism})"),
        _ => "none is ready".into(),
    };
    let driver = status.driver.as_ref().map_or("not found".into(), |path| path.to_string_lossy());
    let browser = status.browser.as_ref().map_or("not found".into(), |path| path.to_string_lossy());
    let mut lines = vec![
        format!("Backend:    {backend}"),
        format!("Cua Driver: {driver}"),
        format!("Browser:    {browser}"),
    ];
    lines.extend(status.missing.iter().map(|missing| format!("Missing:    {missing}")));
    lines.extend(status.desktop_warning.iter().map(|warning| format!("Warning:    {warning}")));
    inert(&lines.join("\n")).into()
}
