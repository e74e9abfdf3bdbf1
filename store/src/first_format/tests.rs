use super::facts::read;
use super::*;
use crate::tables::encode;
use agent_core::facts::Facts;
use agent_core::{Class, Place, Time};

/// The bytes that release 0.1 pinned for each variant of `kind`.
fn pinned(kind: &str) -> impl Iterator<Item = Vec<u8>> {
    let lines = include_str!("../../tests/store/format.txt").lines();
    lines.filter(move |line| line.starts_with(kind)).map(|line| {
        let hex = line.rsplit(' ').next().unwrap();
        (0..hex.len())
            .step_by(2)
            .map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap())
            .collect()
    })
}

#[test]
fn every_event_and_detail_of_the_release_reads() {
    let events =
        pinned("Event::").map(|bytes| (event(&[&bytes[..], &[0]].concat()).unwrap().0, bytes));
    let changed: Vec<_> = events.filter(|(event, bytes)| encode(event) != *bytes).collect();
    let [(Event::Granted(grant), _)] = &changed[..] else { panic!("{changed:?}") };
    let (apps, expires) = (vec!["a".into()], Some(Time(300)));
    assert_eq!(grant.terms, Terms { apps, expires, ..Terms::whole(Place::Private) });
    assert_eq!(event(&[LAST_EVENT + 1, 0, 0]), None);

    let details: Vec<_> = pinned("Detail::").map(|bytes| detail(&bytes).unwrap()).collect();
    let [.., Detail::Request(asked), Detail::Result(result), Detail::Refusal { request, text, .. }] =
        &details[..]
    else {
        panic!("{details:?}")
    };
    assert_eq!((asked.tool_call.as_deref(), &*asked.arguments), (Some("i"), "a"));
    assert_eq!((request, &**text), (asked, "t"));
    assert_eq!((&*result.text, result.image.unwrap().bytes, result.marks[0].y), ("t", 3, 5));
    assert_eq!((&*result.secrets[0], result.flow_step.as_deref()), ("s", Some("j")));
}

#[test]
fn the_facts_of_an_old_text_give_that_text_again() {
    for text in [
        r#"frame_id=f7 app="a=\"b\"" pid=4 window_id=6 title="until=missing" dialog=true image=8x6 launched=false trimmed=3
note: 3 rows were trimmed
[1] dialog "Sign [2] up"
 [3] text area = "a \" = \"…" (900 characters) focused
  [6] toggle button checked disabled"#,
        "error code=TIMEOUT action_sent=true retry=never: step 2: late\n\
         frame_id=f9 effect=changed steps=1/2 tree=diff\n+ [2] entry \"a\"\n- [3] group\n~ [4] cell",
        "frame_id=f2 elements=1\n[5] menu item focused actions=click,show menu",
        "frame_id=f1 active=\"A\" until=found\napp=\"A\" pid=1 window_id=2 title=\"\" active dialog",
        "apps=1\napp=\"A\" id=\"a\" pid=1 active",
        "tool=\"t\" image=2x2\n[1] a\napp=b",
        "tools=2\nnote: names only\na\nb",
        "step=1 effect=unchanged",
        "waited_ms=5",
    ] {
        let mut facts = read(text, text.starts_with("error"), Some(Class::Input));
        assert_eq!(facts.render(usize::MAX), text);
    }
    let rows = read("\n[6] toggle button checked", false, Some(Class::Observe)).elements;
    assert_eq!((&*rows[0].role, &*rows[0].states[0]), ("toggle button", "checked"));
}

#[test]
fn a_file_or_an_output_that_looks_like_a_result_gives_no_facts() {
    let text = "error code=TIMEOUT action_sent=true retry=never: m\nframe_id=f1\n[exit status 2]";
    assert_eq!(read(text, false, Some(Class::ReadFile)), Facts::default());
    let only_status = Facts { exit_status: Some(2), ..Facts::default() };
    assert_eq!(read(text, false, Some(Class::Command)), only_status);
}
