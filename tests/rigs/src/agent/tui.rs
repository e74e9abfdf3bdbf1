//! The binary in a pseudo-terminal, seen as a person would see it.

use super::{Agent, Folders, key};
use crate::wait::poll;
use portable_pty::{Child, CommandBuilder, ExitStatus, MasterPty, PtySize, native_pty_system};
use rustix::process::{Pid, Signal, kill_process};
use std::io::{Read, Write};
use std::num::NonZeroU16;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// What a prompt says once it takes keys, with Cancel and with the other button selected.
const ON_CANCEL: &str = "Enter cancels";
const ON_CONFIRM: &str = "Enter confirms";

/// Dropping it ends the process. A failing test prints the screen.
pub struct Tui {
    child: Box<dyn Child + Send + Sync>,
    master: Box<dyn MasterPty + Send>,
    keyboard: Box<dyn Write + Send>,
    shown: Arc<Mutex<Shown>>,
    reader: JoinHandle<()>,
    _folders: Arc<Folders>,
}

struct Shown {
    parser: vt100::Parser<Title>,
    bytes: Vec<u8>,
}

#[derive(Default)]
struct Title(String);

impl vt100::Callbacks for Title {
    fn set_window_title(&mut self, _: &mut vt100::Screen, title: &[u8]) {
        self.0 = String::from_utf8_lossy(title).into_owned();
    }
}

impl Tui {
    pub(super) fn start(agent: &Agent, args: &[&str], columns: u16, rows: u16) -> Self {
        let pair = native_pty_system().openpty(size(columns, rows)).expect("a pseudo-terminal");
        let mut command = CommandBuilder::new(&agent.binary);
        command.args(args);
        command.cwd(agent.workspace());
        command.env_clear();
        agent.variables.iter().for_each(|(name, value)| command.env(name, value));
        let child = pair.slave.spawn_command(command).expect("starting the binary");

        let parser =
            vt100::Parser::new_with_callbacks(cells(rows), cells(columns), 0, Title::default());
        let shown = Arc::new(Mutex::new(Shown { parser, bytes: Vec::new() }));
        let mut output = pair.master.try_clone_reader().expect("the terminal's output");
        let sink = shown.clone();
        let reader = thread::spawn(move || {
            let show = |bytes: &[u8]| {
                let mut shown = sink.lock().unwrap_or_else(PoisonError::into_inner);
                shown.parser.process(bytes);
                shown.bytes.extend(bytes);
            };
            let (mut buffer, mut held) = (vec![0; 1 << 16], Vec::new());
            while let Ok(count @ 1..) = output.read(&mut buffer) {
                held.extend(&buffer[..count]);
                show(held.drain(..before_unfinished_frame(&held)).as_slice());
            }
            show(&held);
        });
        let keyboard = pair.master.take_writer().expect("the terminal's input");
        Self {
            child,
            master: pair.master,
            keyboard,
            shown,
            reader,
            _folders: agent.folders.clone(),
        }
    }

    /// Sends these bytes as they are. See [`key`].
    pub fn keys(&mut self, keys: &str) {
        self.keyboard.write_all(keys.as_bytes()).expect("typing");
    }

    pub fn paste(&mut self, text: &str) {
        self.keys(&format!("\x1b[200~{text}\x1b[201~"));
    }

    /// Enters a message or a command.
    pub fn say(&mut self, text: &str) {
        self.paste(text);
        self.keys(key::ENTER);
    }

    pub fn escape(&mut self) {
        self.keys(key::ESC);
    }

    /// Waits for a prompt that takes keys, and gives the screen.
    #[track_caller]
    pub fn wait_for_prompt(&self) -> String {
        self.wait_for(ON_CANCEL)
    }

    /// Waits for a prompt and confirms it. Gives the screen that showed it.
    #[track_caller]
    pub fn confirm(&mut self) -> String {
        // Typing a secret has already moved off Cancel.
        let is_ready = |screen: &str| screen.contains(ON_CANCEL) || screen.contains("Secret: •");
        let screen = self.wait_until("a prompt", is_ready);
        self.keys(key::TAB);
        self.wait_for(ON_CONFIRM);
        self.keys(key::ENTER);
        self.wait_gone(ON_CONFIRM);
        screen
    }

    /// Waits for a prompt and cancels it. Gives the screen that showed it.
    #[track_caller]
    pub fn cancel(&mut self) -> String {
        let screen = self.wait_for_prompt();
        self.keys(key::ENTER);
        self.wait_gone(ON_CANCEL);
        screen
    }

    /// `/computer on` with these arguments, confirmed and connected.
    #[track_caller]
    pub fn computer_on(&mut self, args: &str) {
        self.say(&format!("/computer on {args}"));
        self.confirm();
        self.wait_for_footer("computer on");
    }

    /// `/computer off`, with its clean-up done.
    #[track_caller]
    pub fn computer_off(&mut self) {
        self.say("/computer off");
        self.wait_until("access to end", |screen| !last_row(screen).contains("computer o"));
    }

    /// Every row, without the blanks at its end.
    pub fn screen(&self) -> String {
        let shown = self.shown();
        let rows = shown.parser.screen().rows(0, u16::MAX);
        rows.map(|row| row.trim_end().to_owned()).collect::<Vec<_>>().join("\n")
    }

    pub fn footer(&self) -> String {
        last_row(&self.screen()).to_owned()
    }

    /// Whether `text` shows, wherever its lines break.
    pub fn shows(&self, text: &str) -> bool {
        holds(&self.screen(), text)
    }

    /// Colours, the cursor and the modes.
    pub fn terminal(&self) -> vt100::Screen {
        self.shown().parser.screen().clone()
    }

    pub fn echoes(&self) -> bool {
        let flags = self.master.get_termios().expect("the terminal's settings").local_flags;
        flags.iter_names().any(|(name, _)| name == "ECHO")
    }

    /// Checks that the terminal is as a shell would want it.
    #[track_caller]
    pub fn assert_restored(&self) {
        let flags = self.master.get_termios().expect("the terminal's settings").local_flags;
        for wanted in ["ICANON", "ECHO", "ISIG"] {
            assert!(flags.iter_names().any(|(name, _)| name == wanted), "{wanted} is off");
        }
        let terminal = self.terminal();
        assert!(!terminal.alternate_screen(), "the alternate screen is showing");
        assert!(!terminal.hide_cursor(), "the cursor is hidden");
        assert!(!terminal.bracketed_paste(), "pastes are bracketed");
        assert_eq!(terminal.mouse_protocol_mode(), vt100::MouseProtocolMode::None);
        assert_eq!(self.title(), "");
    }

    pub fn title(&self) -> String {
        self.shown().parser.callbacks().0.clone()
    }

    /// Everything that the process has written.
    pub fn output(&self) -> String {
        String::from_utf8_lossy(&self.shown().bytes).into_owned()
    }

    /// The id of the open session, from the terminal's title.
    #[track_caller]
    pub fn session(&self) -> String {
        let id = || Some(self.title().strip_prefix("agent ")?.to_owned());
        self.wait_until("a session to open", |_| id().is_some());
        id().unwrap_or_default()
    }

    /// Waits until `text` shows, wherever its lines break, and gives the screen.
    #[track_caller]
    pub fn wait_for(&self, text: &str) -> String {
        self.wait_until(&format!("{text:?}"), |screen| holds(screen, text))
    }

    #[track_caller]
    pub fn wait_gone(&self, text: &str) -> String {
        self.wait_until(&format!("{text:?} to go"), |screen| !holds(screen, text))
    }

    #[track_caller]
    pub fn wait_for_footer(&self, text: &str) -> String {
        self.wait_until(&format!("{text:?} in the footer"), |screen| {
            last_row(screen).contains(text)
        })
    }

    /// Waits until no turn is running. First wait for something that shows that it has begun.
    #[track_caller]
    pub fn wait_idle(&self) -> String {
        self.wait_gone("Esc to cancel")
    }

    #[track_caller]
    pub fn wait_until(&self, what: &str, mut wanted: impl FnMut(&str) -> bool) -> String {
        let found = poll(|| {
            let ended = self.reader.is_finished();
            let screen = self.screen();
            if wanted(&screen) { Some(Some(screen)) } else { ended.then_some(None) }
        });
        match found {
            Some(Some(screen)) => screen,
            Some(None) => panic!("the process ended while waiting for {what}"),
            None => panic!("gave up waiting for {what}"),
        }
    }

    pub fn resize(&mut self, columns: u16, rows: u16) {
        let mut shown = self.shown();
        shown.parser.screen_mut().set_size(cells(rows), cells(columns));
        self.master.resize(size(columns, rows)).expect("resizing the terminal");
    }

    pub fn pid(&self) -> u32 {
        self.child.process_id().expect("a process id")
    }

    /// Does nothing once the process has ended, when its id may be another's.
    pub fn signal(&mut self, signal: Signal) {
        if let (true, Some(pid)) = (self.is_running(), Pid::from_raw(self.pid() as i32)) {
            let _ = kill_process(pid, signal);
        }
    }

    pub fn is_running(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }

    /// Waits until the process has ended and all that it wrote is on the screen.
    #[track_caller]
    pub fn wait_exit(&mut self) -> ExitStatus {
        let status = poll(|| self.child.try_wait().expect("the child's status"));
        let Some(status) = status else { panic!("gave up waiting for the process to end") };
        // A descendant may keep the terminal open.
        within(Duration::from_secs(2), || self.reader.is_finished());
        status
    }

    /// `/quit`, which must succeed.
    #[track_caller]
    pub fn quit(&mut self) {
        self.say("/quit");
        let status = self.wait_exit();
        assert!(status.success(), "{status}");
    }

    /// SIGKILL, as a crash would.
    pub fn kill(&mut self) {
        self.signal(Signal::KILL);
        self.wait_exit();
    }

    fn shown(&self) -> MutexGuard<'_, Shown> {
        self.shown.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Tui {
    fn drop(&mut self) {
        if thread::panicking() {
            eprintln!("──── the screen ────\n{}\n────────────────────", self.screen());
        }
        self.signal(Signal::TERM);
        self.signal(Signal::CONT);
        within(Duration::from_secs(5), || !self.is_running());
        self.signal(Signal::KILL);
        let _ = self.child.wait();
    }
}

/// A real terminal shows a synchronised frame whole or not at all.
fn before_unfinished_frame(bytes: &[u8]) -> usize {
    let last = |mark: &[u8]| bytes.windows(mark.len()).rposition(|window| window == mark);
    let ended = last(b"\x1b[?2026l");
    last(b"\x1b[?2026h").filter(|begun| Some(*begun) > ended).unwrap_or(bytes.len())
}

fn within(limit: Duration, mut done: impl FnMut() -> bool) {
    let start = Instant::now();
    poll(|| (done() || start.elapsed() > limit).then_some(()));
}

fn holds(screen: &str, text: &str) -> bool {
    // Wrapping moves blanks about, and puts a box's edges between the words.
    let words = |text: &str| {
        let words = text.split(|c: char| c.is_whitespace() || c == '│');
        words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
    };
    words(screen).contains(&words(text))
}

fn last_row(screen: &str) -> &str {
    screen.rsplit('\n').next().unwrap_or_default()
}

fn size(cols: u16, rows: u16) -> PtySize {
    PtySize { rows, cols, pixel_width: cols * 10, pixel_height: rows * 19 }
}

fn cells(count: u16) -> NonZeroU16 {
    NonZeroU16::new(count).expect("a terminal with some room")
}
