//! A command's output, kept within a size, and the result that it makes.

use crate::{CallError, ErrorCode, Finished};
use std::time::Duration;

/// The start and the end of a stream, and how much lay between.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Clipped {
    pub start: Vec<u8>,
    pub omitted: u64,
    pub end: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(i32),
    TimedOut,
    Stopped,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ran {
    pub output: Clipped,
    pub ending: Ending,
    /// Earlier commands' directory and variables were lost before this one.
    pub state_lost: bool,
}

impl Clipped {
    /// Adds to the stream, and keeps at most `limit` bytes in all.
    pub fn push(&mut self, bytes: &[u8], limit: usize) {
        let half = limit / 2;
        let (early, late) = bytes.split_at(half.saturating_sub(self.start.len()).min(bytes.len()));
        self.start.extend_from_slice(early);
        self.end.extend_from_slice(late);
        let excess = self.end.len().saturating_sub(half);
        self.end.drain(..excess);
        self.omitted += excess as u64;
    }

    fn text(&self) -> String {
        let gap = match self.omitted {
            0 => String::new(),
            bytes => format!("\n[{bytes} bytes of output are left out here]\n"),
        };
        String::from_utf8_lossy(&[&self.start, gap.as_bytes(), &self.end].concat()).into_owned()
    }
}

impl Ran {
    /// A command that was ended is still an answer: it is known to be over.
    pub fn finished(&self, timeout: Duration) -> Finished {
        let mut text = self.output.text();
        if !text.is_empty() && !text.ends_with('\n') {
            text.push('\n');
        }
        if self.state_lost {
            text += "[The earlier shell is gone, with its directory and variables. This command \
                     ran in a new one.]\n";
        }
        let error = match self.ending {
            Ending::Exited(status) => {
                let mut finished = Finished::text(format!("{text}[exit status {status}]"));
                finished.result.facts.exit_status = Some(status);
                return finished;
            }
            Ending::TimedOut => ErrorCode::Timeout.because(format!(
                "the command was ended after {} s; give a longer `timeout`, or run it in the \
                 background with &",
                timeout.as_secs_f64()
            )),
            Ending::Stopped => {
                ErrorCode::ControlStopped.because("the command was stopped and has ended")
            }
        };
        let mut finished = Finished::from(CallError { sent: true, ..error });
        if !text.is_empty() {
            finished.result.text += &format!("\nIts output until then:\n{}", text.trim_end());
        }
        finished
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Outcome;

    fn ran(chunks: &[&[u8]], ending: Ending) -> Finished {
        let mut output = Clipped::default();
        chunks.iter().for_each(|chunk| output.push(chunk, 8));
        Ran { output, ending, state_lost: false }.finished(Duration::from_secs(2))
    }

    #[test]
    fn long_output_keeps_its_start_and_end() {
        let text = ran(&[b"012", b"3456789ab", b"cd"], Ending::Exited(3)).result.text;
        assert_eq!(text, "0123\n[6 bytes of output are left out here]\nabcd\n[exit status 3]");
    }

    #[test]
    fn a_character_across_the_two_halves_stays_whole() {
        let text = ran(&["ab你".as_bytes()], Ending::Exited(0)).result.text;
        assert_eq!(text, "ab你\n[exit status 0]");
    }

    #[test]
    fn an_ended_command_is_answered_with_its_output() {
        let finished = ran(&[b"hi\n"], Ending::Stopped);
        assert_eq!(
            finished.outcome(),
            Outcome::Failed { code: ErrorCode::ControlStopped, sent: true }
        );
        assert!(finished.result.text.ends_with("then:\nhi"));
    }
}
