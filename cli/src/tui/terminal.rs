//! Takes the terminal over, and gives it back however the process ends.

use crossterm::event::{self, DisableMouseCapture, EnableMouseCapture, Event, MouseEventKind};
use crossterm::style::{Attribute, SetAttribute};
use crossterm::terminal::{
    BeginSynchronizedUpdate, Clear, ClearType, EndSynchronizedUpdate, EnterAlternateScreen,
    LeaveAlternateScreen, SetTitle, disable_raw_mode, enable_raw_mode,
};
use crossterm::{cursor, execute, queue};
use ratatui::Frame;
use ratatui::backend::CrosstermBackend;
use ratatui::style::Color;
use std::io::{self, BufWriter, Stdout, Write, stdout};
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;
use std::{panic, thread};
use tokio::sync::mpsc::UnboundedSender;

/// Saves the title, brackets pastes, and has Shift+Enter and Esc reported as themselves.
const EXTRAS_ON: &str = if cfg!(unix) { "\x1b[22;0t\x1b[?2004h\x1b[>1u" } else { "" };
const EXTRAS_OFF: &str = if cfg!(unix) { "\x1b[<1u\x1b[?2004l\x1b[23;0t" } else { "" };

static TAKEN: AtomicBool = AtomicBool::new(false);

/// What reaches the TUI from the terminal and the process.
pub enum Incoming {
    /// With the time that it was read, which tells a typed-ahead key from an answer.
    Event(Event, Instant),
    /// Another thread panicked. Printing that would spoil the screen.
    Panicked(String),
    Lost(io::Error),
}

pub struct Screen {
    /// Its own drop would panic on a terminal that has hung up.
    terminal: ManuallyDrop<ratatui::Terminal<CrosstermBackend<BufWriter<Stdout>>>>,
    title: String,
    colour: bool,
}

impl Screen {
    pub fn take(incoming: UnboundedSender<Incoming>) -> io::Result<Self> {
        let backend = CrosstermBackend::new(BufWriter::with_capacity(1 << 16, stdout()));
        let terminal = ManuallyDrop::new(ratatui::Terminal::new(backend)?);
        let screen = Self { terminal, title: String::new(), colour: super::theme::has_colour() };

        restore_on_panic(incoming.clone());
        enable_raw_mode()?;
        TAKEN.store(true, Ordering::SeqCst);
        queue!(stdout(), EnterAlternateScreen, Clear(ClearType::All), EnableMouseCapture)?;
        stdout().write_all(EXTRAS_ON.as_bytes())?;
        thread::Builder::new().name("keys".into()).spawn(move || read(&incoming))?;
        Ok(screen)
    }

    pub fn draw(&mut self, title: &str, view: impl FnOnce(&mut Frame)) -> io::Result<()> {
        queue!(self.terminal.backend_mut(), BeginSynchronizedUpdate)?;
        self.terminal.draw(|frame| {
            view(frame);
            if !self.colour {
                for cell in &mut frame.buffer_mut().content {
                    cell.set_fg(Color::Reset).set_bg(Color::Reset);
                }
            }
        })?;
        if self.title != title {
            title.clone_into(&mut self.title);
            queue!(self.terminal.backend_mut(), SetTitle(title))?;
        }
        execute!(self.terminal.backend_mut(), EndSynchronizedUpdate)
    }

    /// Makes the next frame whole, for when another program has written over the screen.
    pub fn forget(&mut self) -> io::Result<()> {
        let size = self.terminal.size()?;
        self.terminal.resize(size.into())
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        restore();
    }
}

fn restore() {
    if !TAKEN.swap(false, Ordering::SeqCst) {
        return;
    }
    // Each step is tried, whatever became of the one before. A terminal that cannot bring its
    // title back is left with none.
    let _ = execute!(stdout(), EndSynchronizedUpdate, SetTitle(""), DisableMouseCapture);
    let _ = stdout().write_all(EXTRAS_OFF.as_bytes());
    let _ = execute!(stdout(), SetAttribute(Attribute::Reset), LeaveAlternateScreen, cursor::Show);
    let _ = disable_raw_mode();
}

fn restore_on_panic(incoming: UnboundedSender<Incoming>) {
    let drawing = thread::current().id();
    let print = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        let survivable = thread::current().id() != drawing && TAKEN.load(Ordering::SeqCst);
        if !survivable || incoming.send(Incoming::Panicked(panic.to_string())).is_err() {
            restore();
            print(panic);
        }
    }));
}

fn read(incoming: &UnboundedSender<Incoming>) {
    use MouseEventKind::{ScrollDown, ScrollUp};
    loop {
        let event = match event::read() {
            Ok(Event::Mouse(mouse)) if !matches!(mouse.kind, ScrollUp | ScrollDown) => continue,
            Ok(Event::Key(key)) if key.is_release() => continue,
            Ok(event) => event,
            Err(error) => {
                let _ = incoming.send(Incoming::Lost(error));
                return;
            }
        };
        if incoming.send(Incoming::Event(event, Instant::now())).is_err() {
            return;
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use agent_rigs::agent::Agent;

    /// Nothing makes the product panic, so this test runs itself in a terminal and panics there.
    #[test]
    fn a_panic_while_drawing_restores_the_terminal_and_is_then_printed() {
        if std::env::var_os("PANIC_IN_TERMINAL").is_some() {
            let (sender, mut incoming) = tokio::sync::mpsc::unbounded_channel();
            let mut screen = Screen::take(sender).unwrap();
            thread::spawn(|| panic!("a worker's fault")).join().unwrap_err();
            assert!(matches!(incoming.try_recv(), Ok(Incoming::Panicked(_))));
            screen.draw("agent 1", |frame| frame.render_widget("streaming", frame.area())).unwrap();
            screen.draw("agent 1", |_| panic!("a fault in drawing")).unwrap();
        }

        let agent = Agent::new(std::env::current_exe().unwrap()).env("PANIC_IN_TERMINAL", "1");
        let mut tui = agent.in_terminal(&["--nocapture", "a_panic_while_drawing"], 100, 40);
        assert!(!tui.wait_exit().success());
        assert!(tui.output().contains("streaming"));
        assert!(tui.shows("a fault in drawing") && !tui.output().contains("a worker's fault"));
        tui.assert_restored();
    }
}
