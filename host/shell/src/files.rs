//! The seven file tools, over the few operations that each place provides.

use crate::namesakes;
use crate::pattern::Pattern;
use agent_core::text::{self, one_line};
use agent_core::workspace::{
    self, DirectoryEntry, Edited, Fault, Found, Lines, MAX_FILE_BYTES, Tool,
};
use agent_core::{CallError, ErrorCode};
use agent_ticket::Ticket;
use regex::Regex;

/// More files than one result could show.
pub(crate) const MAX_FOUND: usize = 20_000;
/// How much of a matching line is shown, and how much of that comes before the match.
const SHOWN_LINE_BYTES: usize = 400;
const SHOWN_BEFORE_MATCH: usize = 100;

/// Paths are as the model gave them.
pub(crate) trait Files {
    fn read(
        &mut self,
        ticket: &Ticket,
        path: &str,
        offset: u64,
        length: usize,
    ) -> Result<Vec<u8>, Fault>;

    /// Replaces or makes a file in a directory that exists. A failure leaves the old content.
    fn write(&mut self, ticket: &Ticket, path: &str, content: &str) -> Result<(), Fault>;

    /// What else a write would change, as sentences for its result.
    fn losses(&mut self, _path: &str, _content: &str) -> String {
        String::new()
    }

    /// Makes a file that does not exist, and its directories.
    fn create(&mut self, ticket: &Ticket, path: &str, content: &str) -> Result<(), Fault>;

    fn list(&mut self, ticket: &Ticket, path: &str) -> Result<Vec<DirectoryEntry>, Fault>;

    fn find(&mut self, ticket: &Ticket, path: &str, pattern: &Pattern) -> Result<Found, Fault>;
}

/// `limit` bounds the size of the result.
pub(crate) fn run(
    files: &mut dyn Files,
    tool: &Tool,
    ticket: &Ticket,
    limit: usize,
) -> Result<String, CallError> {
    let mut call = FileCall { files, ticket, limit };
    let (path, result) = match tool {
        Tool::ReadFile { path, offset } => (path, call.read(path, *offset)),
        Tool::WriteFile { path, content } => (path, call.write(path, content)),
        Tool::CreateFile { path, content } => (path, call.create(path, content)),
        Tool::EditFile { path, old_text, new_text } => (path, call.edit(path, old_text, new_text)),
        Tool::ListDirectory { path } => (path, call.list(path)),
        Tool::FindFiles { pattern, path } => return call.find(path, pattern),
        Tool::SearchInFile { path, pattern } => (path, call.search(path, &regex(pattern)?)),
        Tool::Shell { .. } => unreachable!("a command is not a file tool"),
    };
    result.map_err(|fault| match fault {
        Fault::NotFound => namesakes::explain(call.files, ticket, path).at(path),
        fault => fault.at(path),
    })
}

struct FileCall<'a> {
    files: &'a mut dyn Files,
    ticket: &'a Ticket,
    limit: usize,
}

impl FileCall<'_> {
    fn read(&mut self, path: &str, offset: u64) -> Result<String, Fault> {
        let limit = self.limit.min(MAX_FILE_BYTES);
        let bytes = self.files.read(self.ticket, path, offset, limit + 1)?;
        Ok(workspace::page(&bytes, offset, limit)?)
    }

    fn write(&mut self, path: &str, content: &str) -> Result<String, Fault> {
        namesakes::refuse_twin(self.files, self.ticket, file_path(path)?)?;
        let losses = self.files.losses(path, content);
        self.files.write(self.ticket, path, content)?;
        Ok(format!("Wrote {} bytes to {path}.{losses}", content.len()))
    }

    fn create(&mut self, path: &str, content: &str) -> Result<String, Fault> {
        namesakes::refuse_twin(self.files, self.ticket, file_path(path)?)?;
        self.files.create(self.ticket, path, content)?;
        Ok(format!("Created {path} with {} bytes.", content.len()))
    }

    fn edit(&mut self, path: &str, old: &str, new: &str) -> Result<String, Fault> {
        let bytes = self.whole(path)?;
        workspace::text_of(&bytes)?;
        let file = str::from_utf8(&bytes).map_err(|_| {
            Fault::Unsuitable(
                "it is not UTF-8, so an edit could damage it; convert it first".into(),
            )
        })?;
        let Edited { text, count } = workspace::edit(file, old, new)?;
        let losses = self.files.losses(path, &text);
        self.files.write(self.ticket, path, &text)?;
        Ok(format!("Replaced {} in {path}.{losses}", text::count(count as u64, "occurrence")))
    }

    fn list(&mut self, path: &str) -> Result<String, Fault> {
        Ok(workspace::listing(self.files.list(self.ticket, path)?, self.limit))
    }

    fn find(&mut self, path: &str, glob: &str) -> Result<String, CallError> {
        let pattern = Pattern::new(glob).map_err(|cause| {
            ErrorCode::InvalidArgument.because(format!("`pattern` is not a valid glob: {cause}"))
        })?;
        let base = match pattern.prefix.as_str() {
            prefix if path == "." || prefix.starts_with('/') => prefix.into(),
            prefix => format!("{}/{prefix}", path.trim_end_matches('/')),
        };
        let directory = if base.is_empty() { "." } else { &base };
        let Found { mut paths, complete } =
            self.files.find(self.ticket, directory, &pattern).map_err(|it| it.at(directory))?;
        paths.sort();
        let mut lines = Lines::new(self.limit);
        paths.iter().for_each(|found| lines.push(format_args!("{base}{found}")));
        let mut heading = text::count(paths.len() as u64, "file");
        if !complete {
            heading += " before the search reached its limit; narrow the pattern to see all";
        }
        Ok(lines.under(&heading, "narrow the pattern"))
    }

    fn search(&mut self, path: &str, regex: &Regex) -> Result<String, Fault> {
        let bytes = self.whole(path)?;
        let text = workspace::text_of(&bytes)?;
        let mut lines = Lines::new(self.limit);
        for (number, line) in (1..).zip(text.lines()) {
            self.ticket.check()?;
            if let Some(found) = regex.find(line) {
                lines.push(format_args!("{number}: {}", excerpt(line, found.start())));
            }
        }
        let heading = text::count(lines.count() as u64, "matching line");
        Ok(lines.under(&heading, "narrow the pattern"))
    }

    fn whole(&mut self, path: &str) -> Result<Vec<u8>, Fault> {
        let bytes = self.files.read(self.ticket, path, 0, MAX_FILE_BYTES + 1)?;
        if bytes.len() > MAX_FILE_BYTES {
            return Err(Fault::Unsuitable(format!(
                "it is over {} MiB, which is too large for this tool; read it in pages",
                MAX_FILE_BYTES >> 20
            )));
        }
        Ok(bytes)
    }
}

fn file_path(path: &str) -> Result<&str, Fault> {
    if path.ends_with('/') { Err(Fault::IsDirectory) } else { Ok(path) }
}

fn regex(pattern: &str) -> Result<Regex, CallError> {
    Regex::new(pattern).map_err(|error| {
        // The lines before the last repeat the pattern.
        let error = error.to_string();
        let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
        let cause = one_line(cause, 200);
        ErrorCode::InvalidArgument
            .because(format!("`pattern` is not a valid regular expression: {cause}"))
    })
}

/// The part of a long line around a match.
fn excerpt(line: &str, at: usize) -> String {
    if line.len() <= SHOWN_LINE_BYTES {
        return line.into();
    }
    let start = line.floor_char_boundary(at.saturating_sub(SHOWN_BEFORE_MATCH));
    let end = line.floor_char_boundary(start + SHOWN_LINE_BYTES);
    let mark = |cut| if cut { "…" } else { "" };
    format!("{}{}{}", mark(start > 0), &line[start..end], mark(end < line.len()))
}
