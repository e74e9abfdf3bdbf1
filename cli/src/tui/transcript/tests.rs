use super::*;
use crate::tui::pictures::Pictures;
use agent_core::{
    Approval, CallRequest, CallResult, CallTarget, Caller, Class, Entry, Outcome, Place, Time,
};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

#[derive(Default)]
struct Session {
    transcript: Transcript,
    viewport: Viewport,
    seq: Seq,
}

impl Session {
    fn record(&mut self, entry: Entry) -> Seq {
        self.seq = self.seq.next();
        self.transcript.apply(&entry.at(self.seq, Time(self.seq.0 * 10), None));
        self.seq
    }

    fn start(&mut self, action: &str, arguments: &str, step_of: Option<Seq>) -> Seq {
        let event = Event::CallStarted {
            caller: Caller::Model,
            tool: "computer".into(),
            action: Some(action.into()),
            class: Class::Input,
            grant: Some(Seq(1)),
            step_of,
        };
        let request = CallRequest { arguments: arguments.into(), ..CallRequest::default() };
        self.record(event.with(Detail::Request(request)))
    }

    fn finish(&mut self, call: Seq, text: &str, secrets: &[&str]) {
        let secrets = secrets.iter().map(ToString::to_string).collect();
        let result = CallResult { text: text.into(), secrets, ..CallResult::default() };
        self.record(
            Event::CallFinished { call, outcome: Outcome::Done }.with(Detail::Result(result)),
        );
    }

    fn screen(&mut self) -> String {
        let area = Rect::new(0, 0, 60, 20);
        let mut buffer = Buffer::empty(area);
        let mut pictures = Pictures::for_this_terminal();
        self.viewport.draw(&mut buffer, area, &self.transcript, &mut pictures, false);
        let row =
            |cells: &[ratatui::buffer::Cell]| cells.iter().map(|cell| cell.symbol()).collect();
        buffer.content.chunks(60).map(row).collect::<Vec<String>>().join("\n")
    }
}

#[test]
fn a_password_never_shows_while_it_is_typed_and_is_masked_wherever_it_was() {
    let mut session = Session::default();
    session.record(Event::UserMessage.with(Detail::Text("log in with dummy-pw-4821".into())));
    assert!(session.screen().contains("with dummy-pw-4821"));

    let call = session.start("type", r#"{"action":"type","text":"dummy-pw-4821"}"#, None);
    assert_eq!(session.screen().matches("dummy-pw").count(), 1);
    session.finish(call, "typed", &["dummy-pw-4821"]);
    session.transcript.stream("I typed dummy-");
    assert!(!session.screen().contains("dummy"));
    session.transcript.stream("pw-4821.");
    session.viewport.toggle_detail();
    let screen = session.screen();
    assert!(!screen.contains("dummy") && screen.contains("I typed ••••••."), "{screen}");
}

#[test]
fn steps_show_inside_their_batch() {
    let mut session = Session::default();
    let batch = session.start("batch", r#"{"action":"batch","steps":[{},{}]}"#, None);
    let step = session.start("type", r#"{"action":"type","text":"two words"}"#, Some(batch));
    session.finish(step, "", &[]);
    session.start("key", r#"{"action":"key","key":"enter"}"#, Some(batch));
    let screen = session.screen();
    for row in ["● batch steps=2", "│ ✓ type text=\"two words\"", "╰ ● key key=enter"] {
        assert!(screen.contains(row), "{row}\n{screen}");
    }
}

#[test]
fn a_long_session_keeps_and_lays_out_no_more_than_a_short_one() {
    let mut session = Session::default();
    let tree = "[1] button \"Save\"\n".repeat(2000);
    for step in 0..2000 {
        let call = session.start("click", &format!(r#"{{"element":{step}}}"#), None);
        session.finish(call, &tree, &[]);
    }
    assert!(session.screen().contains("element=1999"));
    assert!(session.viewport.laid_blocks() <= 4);
    let texts = session.transcript.blocks.iter_mut().flat_map(|kept| kept.block.texts());
    assert!(texts.map(|text| text.len()).sum::<usize>() < 5_000_000);

    session.viewport.go_to_start();
    assert!(session.screen().contains("Earlier steps are in the log"));
    assert!(session.viewport.laid_blocks() <= 8);
}

#[test]
fn a_scrolled_view_stays_put_until_it_is_scrolled_back() {
    let mut session = Session::default();
    (0..40).for_each(|number| session.transcript.inform(&format!("note {number}")));
    session.screen();
    session.viewport.scroll_pages(-1);
    let scrolled = session.screen();
    session.transcript.inform("the newest");
    assert_eq!(session.screen(), scrolled);
    session.viewport.scroll_pages(2);
    assert!(session.screen().contains("the newest") && session.viewport.is_following());
}

#[test]
fn a_call_shows_its_target_and_the_answer_that_let_it_go_on() {
    let mut session = Session::default();
    let call = session.start("click", "{}", None);
    let target = CallTarget { app: "Mail".into(), name: "Send".into(), ..CallTarget::default() };
    let target = Detail::Target(target.into());
    let approved = Event::Approved { call, lasts: Approval::Once }.with(target.clone());
    let approval = Some(session.record(approved));
    session.record(Event::CallAimed { call, approval }.with(target));
    session.record(Event::PlaceClosed { place: Place::Private }.into());
    let screen = session.screen();
    for row in ["approval 2", "on \"Send\" of Mail", "approved the call once", "Closed a private"] {
        assert!(screen.contains(row), "{row}\n{screen}");
    }
}
