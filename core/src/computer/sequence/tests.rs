use super::*;
use crate::Seq;
use crate::computer::fixtures::{desktop, elements, gesture, rect, window};
use crate::computer::{Memory, Picture, Pixel, Show};
use serde_json::{Value, json};

const SCREEN: Rect = Rect { x: 0, y: 0, width: 1000, height: 800 };

fn editor() -> Window {
    window(1, "editor", rect(100, 100, 400, 300))
}

fn of_editor(kind: WindowKind) -> Window {
    Window { kind, ..window(2, "editor", rect(100, 100, 200, 200)) }
}

fn other() -> Window {
    window(3, "other", rect(0, 0, 300, 300))
}

fn picture(area: Rect, width: u32, height: u32) -> Option<Picture> {
    Some(Picture { area, width, height, digest: 0 })
}

fn observe(memory: &mut Memory, window: Option<Window>, now: &Desktop) -> String {
    let area = window.as_ref().map_or(SCREEN, |window| window.bounds);
    let picture = picture(area, area.width, area.height);
    memory.add(Seq::ZERO, View { window, pinned: false }, Show::Both, picture, now).id.clone()
}

/// A sequence from a frame of the editor, or of a desktop that has only the editor.
fn sequence(window: Option<Window>) -> InputSequence {
    let mut memory = Memory::default();
    let id = observe(&mut memory, window, &desktop(SCREEN, &[&editor()]));
    InputSequence::from_frame(memory.frame(&id).unwrap())
}

/// The id of the window that the input would go to.
fn place(sequence: &InputSequence, step: &Value, windows: &[&Window]) -> Result<u64, ErrorCode> {
    let placed =
        sequence.place(&gesture(step.clone()), &desktop(SCREEN, windows), &Permit::inert());
    placed.map(|placed| placed.window.map_or(0, |window| window.id)).map_err(|error| error.code)
}

#[test]
fn pixels_become_screen_points_at_any_scale_and_origin() {
    let point = |area, (width, height), x, y| {
        let Point { x, y } = picture(area, width, height).unwrap().to_screen(Pixel { x, y });
        (x, y)
    };

    assert_eq!(point(rect(0, 0, 3840, 2160), (1456, 819), 1455, 818), (3838, 2158));
    assert_eq!(point(rect(0, -50, 100, 50), (200, 100), 199, 0), (99, -50));
}

#[test]
fn a_click_on_a_monitor_left_of_the_origin_has_a_negative_x() {
    let left = rect(-1600, 0, 1600, 900);
    let (mut memory, now) = (Memory::default(), desktop(left, &[]));
    let frame = memory.add(Seq(1), View::default(), Show::Image, picture(left, 1600, 900), &now);
    let (sequence, click) =
        (InputSequence::from_frame(frame), gesture(json!({"action": "click", "x": 200, "y": 300})));
    let placed = sequence.place(&click, &now, &Permit::inert()).unwrap();
    let Grounded { input, marks } = sequence.ground(&click, &placed, None).unwrap();
    let Input::Click { target, .. } = input else { panic!("{input:?}") };
    assert_eq!(target, Target::Point(Point { x: -1400, y: 300 }));
    assert_eq!(marks, [Mark { frame_id: "f1".into(), x: 200, y: 300 }]);
}

#[test]
fn a_point_is_refused_once_its_frame_no_longer_holds() {
    let moved = Window { bounds: rect(101, 100, 400, 300), ..editor() };
    let hidden = Window { hidden: true, ..editor() };
    let (menu, dialog) = (of_editor(WindowKind::Popup), of_editor(WindowKind::Dialog));
    for (window, at) in [(Some(editor()), 50), (None, 150)] {
        let (sequence, click) = (sequence(window), json!({"action": "click", "x": at, "y": at}));
        assert_eq!(place(&sequence, &click, &[&editor(), &other()]), Ok(1));
        assert_eq!(place(&sequence, &click, &[&menu, &editor()]), Ok(1));
        for now in [&[&moved][..], &[&hidden], &[], &[&other(), &editor()], &[&dialog, &editor()]] {
            assert_eq!(place(&sequence, &click, now), Err(ErrorCode::StaleState), "{now:?}");
        }
        let resized = desktop(rect(0, 0, 900, 800), &[&editor()]);
        let refusal = sequence.place(&gesture(click), &resized, &Permit::inert()).unwrap_err();
        assert!(refusal.message.contains("displays have changed"));
        let outside = json!({"action": "click", "x": 1000, "y": 5});
        assert_eq!(place(&sequence, &outside, &[&editor()]), Err(ErrorCode::InvalidArgument));
    }
}

#[test]
fn a_newer_frame_of_the_same_window_replaces_points_and_not_elements() {
    let (mut memory, now) = (Memory::default(), desktop(SCREEN, &[&editor()]));
    let first = observe(&mut memory, Some(editor()), &now);
    let tried = |memory: &Memory, step: Value| {
        let frame = memory.frame_for_input(&first).map_err(|error| error.code)?;
        place(&InputSequence::from_frame(frame), &step, &[&editor()])
    };
    let point = || json!({"action": "click", "x": 1, "y": 1});
    observe(&mut memory, None, &now);
    assert_eq!(tried(&memory, point()), Ok(1));
    observe(&mut memory, Some(editor()), &now);
    assert_eq!(tried(&memory, point()), Err(ErrorCode::StaleState));
    assert_eq!(tried(&memory, json!({"action": "click", "element": 2})), Ok(1));
    memory.interrupt();
    assert_eq!(
        tried(&memory, json!({"action": "click", "element": 2})),
        Err(ErrorCode::StaleState)
    );
}

#[test]
fn old_frames_are_let_go() {
    let (mut memory, now) = (Memory::default(), desktop(SCREEN, &[&editor()]));
    let ids: Vec<String> = (0..1001).map(|_| observe(&mut memory, None, &now)).collect();
    assert!(memory.frame(&ids[0]).is_err());
    assert_eq!(memory.frame(&ids[1]).unwrap().layout, None);
}

#[test]
fn keys_are_bound_to_their_window_until_a_step_opens_a_dialog() {
    let (key, dialog) = (json!({"action": "key", "key": "a"}), of_editor(WindowKind::Dialog));
    for window in [Some(editor()), None] {
        let from_elsewhere = if window.is_some() { Ok(1) } else { Err(ErrorCode::StaleState) };
        let mut sequence = sequence(window);
        assert_eq!(place(&sequence, &key, &[&editor()]), Ok(1));
        assert_eq!(place(&sequence, &key, &[&dialog, &editor()]), Err(ErrorCode::StaleState));
        sequence.advance(Some(&editor()));
        assert_eq!(place(&sequence, &key, &[&dialog, &editor()]), Ok(2));
        assert_eq!(place(&sequence, &key, &[&other(), &editor()]), from_elsewhere);
    }
}

#[test]
fn keys_do_not_follow_to_a_window_that_was_in_front_while_a_step_went_elsewhere() {
    let (key, twin) = (json!({"action": "key", "key": "a"}), of_editor(WindowKind::Normal));
    let (editor, other) = (editor(), other());
    let after = |target: &Window, before: &[&Window], now: &[&Window]| {
        let mut sequence = sequence(Some(editor.clone()));
        sequence.sent_to(Some(target), &desktop(SCREEN, before));
        sequence.advance(None);
        let by_match = json!({"action": "click", "match": {"name": "Send"}});
        assert_eq!(place(&sequence, &by_match, now), place(&sequence, &key, now));
        place(&sequence, &key, now)
    };
    let (in_front, behind) = ([&editor, &twin, &other], [&twin, &editor, &other]);
    assert_eq!(after(&editor, &in_front, &behind), Ok(2));
    assert_eq!(after(&editor, &behind, &in_front), Ok(1));
    assert_eq!(after(&twin, &behind, &behind), Ok(2));
    assert_eq!(after(&editor, &behind, &behind), Err(ErrorCode::StaleState));
    assert_eq!(after(&other, &in_front, &in_front), Err(ErrorCode::StaleState));

    let mut waited = sequence(Some(editor.clone()));
    waited.begin_with_wait(&desktop(SCREEN, &behind));
    waited.advance(None);
    assert_eq!(place(&waited, &key, &behind), Err(ErrorCode::StaleState));
}

#[test]
fn a_point_on_a_title_bar_or_a_menu_is_refused_once_another_of_the_app_covers_it() {
    let bar = of_editor(WindowKind::Popup);
    let another = Window { id: 9, ..bar.clone() };
    let mut memory = Memory::default();
    let id = observe(&mut memory, None, &desktop(SCREEN, &[&bar]));
    let sequence = InputSequence::from_frame(memory.frame(&id).unwrap());
    let click = json!({"action": "click", "x": 150, "y": 150});
    assert_eq!(place(&sequence, &click, &[&bar, &another]), Ok(2));
    assert_eq!(place(&sequence, &click, &[&another, &bar]), Err(ErrorCode::StaleState));
}

#[test]
fn no_input_goes_to_a_protected_window() {
    let terminal = Window { protected: true, ..editor() };
    for step in [
        json!({"action": "type", "text": "y"}),
        json!({"action": "click", "x": 150, "y": 150}),
        json!({"action": "click", "match": {"name": "Allow"}}),
        json!({"action": "drag", "from": {"x": 9, "y": 9}, "to": {"x": 150, "y": 150}}),
    ] {
        assert_eq!(place(&sequence(None), &step, &[&terminal]), Err(ErrorCode::NotAuthorized));
    }
}

#[test]
fn an_element_must_be_there_enabled_and_able() {
    let (sequence, elements) =
        (sequence(Some(editor())), elements("window\n button:A\n button:B disabled"));
    let ground = |step: Value| {
        let gesture = gesture(step);
        let placed = sequence.place(&gesture, &desktop(SCREEN, &[&editor()]), &Permit::inert());
        sequence
            .ground(&gesture, &placed.unwrap(), Some(&elements))
            .map(|_| ())
            .map_err(|it| it.code)
    };
    let perform = |element, name| json!({"action": "perform", "element": element, "name": name});
    assert_eq!(ground(perform(2, "Click")), Ok(()));
    assert_eq!(ground(perform(2, "delete")), Err(ErrorCode::ActionUnavailable));
    assert_eq!(ground(perform(3, "click")), Err(ErrorCode::ActionUnavailable));
    assert_eq!(ground(perform(4, "click")), Err(ErrorCode::ElementUnavailable));
}
