//! The views of `agent replay` and `agent sessions` as text.

use crate::timeline::{CallView, Ending, Kind, Rail, Row, Span, Tone};
use crate::{Allowed, Listed, Timeline, words};
use agent_core::text::{inert, one_line};
use agent_core::{Caller, SavedChoice};
use std::io::{self, IsTerminal, Write};

/// Where a row's text starts, after its number: the time, the rail and the label.
const TEXT_COLUMN: usize = 25;
const LABEL_WIDTH: usize = 11;
/// More lines of one message are left to `--json` and `--html`. A command is never cut.
const MESSAGE_LINES: usize = 12;
const MOST_NAMED: usize = 8;

pub struct Printer<W> {
    out: W,
    colour: bool,
    /// None when lines are not to be wrapped.
    columns: Option<usize>,
}

impl Printer<io::BufWriter<io::StdoutLock<'static>>> {
    pub fn stdout(columns: Option<u16>) -> Self {
        let terminal = io::stdout().is_terminal();
        let colour = terminal && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        let columns = columns.filter(|_| terminal).map(usize::from);
        Self { out: io::BufWriter::new(io::stdout().lock()), colour, columns }
    }
}

impl<W: Write> Printer<W> {
    pub fn plain(out: W, columns: Option<usize>) -> Self {
        Self { out, colour: false, columns }
    }

    pub fn timeline(mut self, timeline: &Timeline) -> io::Result<()> {
        self.summary(timeline)?;
        self.rows("Timeline", timeline, |_| true)
    }

    pub fn grants(mut self, timeline: &Timeline) -> io::Result<()> {
        self.heading(timeline)?;
        self.spans(timeline)?;
        self.rows("Consent", timeline, |row| row.kind == Kind::Consent)
    }

    pub fn allowed(mut self, allowed: &Allowed) -> io::Result<()> {
        let Allowed { seq, time, consent, .. } = allowed;
        let session = allowed.session.map(|id| format!(", in session {id}")).unwrap_or_default();
        let title = format!("After event #{seq}, at {}{session}", words::moment(*time));
        writeln!(self.out, "{}", self.bold(&title))?;
        if consent.live.is_empty() {
            let why = consent.last_revocation.map(|reason| format!(", because {reason}"));
            self.field("allowed", Tone::Plain, &format!("nothing{}", why.unwrap_or_default()))?;
        }
        for live in &consent.live {
            self.field("allowed", Tone::Live, &words::grant(&live.grant))?;
            let giver = format!("{}, in #{}", words::giver(&live.grant), live.seq);
            self.field("by", Tone::Plain, &giver)?;
        }
        if consent.shared {
            self.field("shared", Tone::Live, "with the person's other programs")?;
        }
        if consent.plan {
            self.field("mode", Tone::Plain, "plan")?;
        }
        self.field("saved", Tone::Plain, &words::choice(&consent.choice))?;
        self.out.flush()
    }

    pub fn sessions(mut self, sessions: &[Listed]) -> io::Result<()> {
        let columns = |[id, used, access, calls, size]: [&str; 5]| {
            format!("{id:<16}  {used:<16}  {access:<6}  {calls:>5}  {size:>8}")
        };
        let heading = columns(["ID", "LAST USED", "ACCESS", "CALLS", "SIZE"]);
        writeln!(self.out, "{}", self.bold(&format!("{heading}  FIRST MESSAGE")))?;
        let room = self.columns.map_or(80, |all| all.saturating_sub(heading.len() + 3).max(16));
        for Listed { summary, title, bytes, open } in sessions {
            let (id, used) = (summary.id.to_string(), words::minute(summary.updated));
            let (calls, size) = (summary.calls.to_string(), words::size(*bytes));
            let access = if matches!(summary.choice, SavedChoice::On(_)) { "on" } else { "off" };
            let title = title.as_deref().or(summary.forgotten.then_some("(forgotten)"));
            let title = format!("{}{}", if *open { "(open) " } else { "" }, title.unwrap_or(""));
            let line =
                columns([&id, &used, access, &calls, &size]) + "  " + &one_line(&title, room);
            writeln!(self.out, "{}", line.trim_end())?;
        }
        self.out.flush()
    }

    fn summary(&mut self, timeline: &Timeline) -> io::Result<()> {
        self.heading(timeline)?;
        self.spans(timeline)?;
        writeln!(self.out, "\n{}", self.bold("In all"))?;
        self.field("ran", Tone::Plain, &timeline.tally.sentence())?;
        self.named_calls("refused", timeline.calls(Ending::is_refused))?;
        self.named_calls("uncertain", timeline.calls(Ending::is_uncertain))
    }

    fn heading(&mut self, timeline: &Timeline) -> io::Result<()> {
        let Some(session) = &timeline.summary else {
            return writeln!(self.out, "{}", self.bold("No session yet; this machine's events"));
        };
        let title = self.bold(&format!("Session {}", session.id));
        let open = if timeline.open { ", still open" } else { "" };
        let (began, surface) = (words::moment(session.created), words::surface(session.surface));
        writeln!(self.out, "{title}  {began}, in {surface}{open}")
    }

    fn spans(&mut self, timeline: &Timeline) -> io::Result<()> {
        if timeline.spans.is_empty() {
            return writeln!(self.out, "\nNo access to a desktop or a shell was given.");
        }
        for span @ Span { seq, time, grant, .. } in &timeline.spans {
            writeln!(self.out, "\n{}", self.bold(&format!("Grant #{seq}")))?;
            self.field("allowed", Tone::Live, &words::grant(grant))?;
            self.field("by", Tone::Plain, &words::giver(grant))?;
            self.field("from", Tone::Plain, &words::moment(*time))?;
            self.field("ended", Tone::Plain, &span.ending(timeline.open))?;
            self.field("ran", Tone::Plain, &span.calls())?;
        }
        Ok(())
    }

    fn named_calls<'a>(
        &mut self,
        name: &str,
        rows: impl Iterator<Item = &'a Row>,
    ) -> io::Result<()> {
        let mut names = Vec::from_iter(rows.map(|row| {
            let batch = row.call.as_ref().and_then(|call| call.step_of);
            let batch = batch.map(|seq| format!(" (a step of #{seq})")).unwrap_or_default();
            format!("{} #{}{batch}", row.label, row.seq)
        }));
        let count = names.len();
        if count > MOST_NAMED {
            names.splice(MOST_NAMED.., ["…".into()]);
        }
        match count {
            0 => self.field(name, Tone::Plain, "none"),
            _ => self.field(name, Tone::Bad, &format!("{count}: {}", names.join(", "))),
        }
    }

    fn field(&mut self, name: &str, tone: Tone, value: &str) -> io::Result<()> {
        for (index, line) in self.wrap(value, 13).iter().enumerate() {
            let name = format!("{:<10}", if index == 0 { name } else { "" });
            writeln!(self.out, "  {} {}", self.paint(Tone::Quiet, &name), self.paint(tone, line))?;
        }
        Ok(())
    }

    fn rows(
        mut self,
        title: &str,
        timeline: &Timeline,
        wanted: fn(&Row) -> bool,
    ) -> io::Result<()> {
        writeln!(self.out, "\n{}", self.bold(title))?;
        let digits = timeline.rows.last().map_or(0, |row| row.seq.to_string().len());
        let mut day = timeline.summary.as_ref().map(|session| words::day(session.created));
        for row in timeline.rows.iter().filter(|row| wanted(row)) {
            let today = words::day(row.time);
            if day.replace(today.clone()).is_none_or(|earlier| earlier != today) {
                writeln!(self.out, "  {}", self.paint(Tone::Quiet, &today))?;
            }
            self.row(row, digits + 3)?;
        }
        self.out.flush()
    }

    fn row(&mut self, row: &Row, number_width: usize) -> io::Result<()> {
        let (first_rail, later_rail) = match row.rail {
            Rail::Outside => (" ", " "),
            Rail::Begins => ("┌", "│"),
            Rail::Inside => ("│", "│"),
            Rail::Ends => ("└", " "),
        };
        let step = row.call.as_ref().is_some_and(|call| call.step_of.is_some());
        let label = format!("{}{}", if step { "· " } else { "" }, one_line(&row.label, 40));
        let label = format!("{label:<LABEL_WIDTH$}");
        let label = match row.tone {
            Tone::Plain => self.bold(&label),
            tone => self.paint(tone, &label),
        };
        let when =
            format!("{:>number_width$}  {}", format!("#{}", row.seq), words::clock(row.time));
        let blank = " ".repeat(when.len());
        let mut lead = format!(
            "{} {} {label}",
            self.paint(Tone::Quiet, &when),
            self.paint(Tone::Live, first_rail)
        );
        for line in self.lines(row, number_width + TEXT_COLUMN) {
            writeln!(self.out, "{}", format!("{lead} {line}").trim_end())?;
            lead = format!("{blank} {} {:LABEL_WIDTH$}", self.paint(Tone::Live, later_rail), "");
        }
        Ok(())
    }

    /// A row's text, wrapped and painted.
    fn lines(&self, row: &Row, indent: usize) -> Vec<String> {
        let is_command = row.call.as_ref().is_some_and(|call| call.is_command);
        let block = |text: &str, most: usize, tone: Tone| -> Vec<String> {
            let lines = text.lines().filter(|line| is_command || !line.trim().is_empty());
            let mut lines: Vec<String> = lines.flat_map(|line| self.wrap(line, indent)).collect();
            if lines.len() > most.saturating_add(1) {
                let note = format!("… {} more lines", lines.len() - most);
                lines.splice(most.., [note]);
            }
            lines.iter().map(|line| self.paint(tone, line)).collect()
        };
        let Some(call) = &row.call else {
            let tone = if row.tone == Tone::Quiet { Tone::Quiet } else { Tone::Plain };
            let lines = block(&row.text, MESSAGE_LINES, tone);
            return if lines.is_empty() { vec![String::new()] } else { lines };
        };
        let most = if is_command { usize::MAX } else { MESSAGE_LINES };
        let mut lines = block(&row.text, most, Tone::Plain);
        let (ending, facts) = (format!("→ {}", call.ending.words()), facts(call));
        let verdict = self.paint(row.tone, &ending) + &self.paint(Tone::Quiet, &facts);
        let alone = indent + width(&ending) + width(&facts);
        let beside =
            alone + 2 + self.wrap(&row.text, indent).iter().map(|line| width(line)).sum::<usize>();
        match &mut lines[..] {
            [only] if self.columns.is_none_or(|all| beside <= all) => {
                *only += &format!("  {verdict}")
            }
            _ if self.columns.is_none_or(|all| alone <= all) => lines.push(verdict),
            _ => {
                lines.extend(block(&ending, most, row.tone));
                lines.extend(block(facts.trim_start(), most, Tone::Quiet));
            }
        }
        let output = if is_command { Some(&*call.result) } else { call.problem.as_deref() };
        lines.extend(block(output.unwrap_or_default(), most, Tone::Quiet));
        lines
    }

    /// Makes the text inert, and breaks it at spaces where it can.
    fn wrap(&self, text: &str, indent: usize) -> Vec<String> {
        let text = inert(text).replace('\t', "    ").replace('\n', " ");
        let room = self.columns.map_or(usize::MAX, |all| all.saturating_sub(indent).max(24));
        let (mut lines, mut line, mut used) = (Vec::new(), String::new(), 0);
        for c in text.chars() {
            let cells = unicode_width::UnicodeWidthChar::width(c).unwrap_or(0);
            if used + cells > room {
                let carried = line
                    .rfind(' ')
                    .filter(|at| *at > line.len() / 2)
                    .map(|at| line.split_off(at + 1))
                    .unwrap_or_default();
                lines.push(std::mem::replace(&mut line, carried));
                used = width(&line);
            }
            line.push(c);
            used += cells;
        }
        lines.push(line);
        lines
    }

    fn bold(&self, text: &str) -> String {
        self.styled("1", text)
    }

    fn paint(&self, tone: Tone, text: &str) -> String {
        match tone {
            Tone::Plain => text.into(),
            Tone::Quiet => self.styled("2", text),
            Tone::Live => self.styled("33", text),
            Tone::Good => self.styled("32", text),
            Tone::Bad => self.styled("31", text),
        }
    }

    fn styled(&self, code: &str, text: &str) -> String {
        if self.colour { format!("\x1b[{code}m{text}\x1b[0m") } else { text.into() }
    }
}

fn facts(call: &CallView) -> String {
    let caller = match &call.caller {
        Caller::Model => None,
        Caller::Flow => Some("by a flow".into()),
        Caller::Outside(name) => Some(format!("by the program {}", one_line(name, 64))),
    };
    let facts = [
        call.effect_in_words().map(Into::into),
        call.failed_status(),
        call.grant.map(|seq| format!("grant #{seq}")),
        call.approval.map(|seq| format!("approval #{seq}")),
        caller,
        call.flow_row.map(|row| format!("row {row}")),
        call.milliseconds.map(words::duration),
    ];
    facts.into_iter().flatten().map(|fact| format!(" · {fact}")).collect()
}

fn width(text: &str) -> usize {
    unicode_width::UnicodeWidthStr::width(text)
}
