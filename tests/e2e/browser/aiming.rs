//! An input reaches what it names, or nothing.

use super::{Visit, agent, aimed, assert_has, click, index_of, set};
use serde_json::json;

#[test]
fn styled_scripted_and_hidden_away_controls_take_real_clicks() {
    let mut visit = Visit::of(
        agent(),
        &[
            (
                "/",
                "<div style='cursor: pointer' id=styled>Styled</div><div id=scripted>Scripted</div>
                <i class=icon-trash style='display: block; width: 16px; height: 16px' id=bin></i>
                <x-closed></x-closed><iframe id=foreign></iframe>
                <div style='height: 60px; overflow: auto'>
                  <p style='height: 900px'></p><button id=deep>In a pane</button></div>
                <p style='height: 3000px'></p><button id=far>Far down</button>
                <script>
                  const note = (event) => did(`${event.target.id} ${event.isTrusted}`);
                  document.addEventListener('click', (it) => it.target === styled && note(it));
                  for (const it of [scripted, bin, deep, far]) it.addEventListener('click', note);
                  const root = document.querySelector('x-closed').attachShadow({mode: 'closed'});
                  root.innerHTML = '<button id=shadow>In a shadow</button>';
                  root.firstChild.onclick = note;
                  foreign.src = `//localhost:${location.port}/inner`;
                </script>",
            ),
            (
                "/inner",
                "<button onclick='did(`${location.hostname} ${event.isTrusted}`)'>Framed</button>",
            ),
        ],
    );
    for (name, deed) in [
        ("Styled", "styled true"),
        ("Scripted", "scripted true"),
        ("trash", "bin true"),
        ("In a shadow", "shadow true"),
        ("Far down", "far true"),
        ("Framed", "localhost true"),
        ("In a pane", "deep true"),
    ] {
        visit.does(click(name), &[deed]);
    }
}

#[test]
fn what_no_wheel_could_scroll_back_is_left_as_it_was() {
    let mut visit = Visit::to(
        "<div style='height: 300px; overflow: hidden' id=frame>
          <div style='height: 200px; overflow: auto'>
            <p style='height: 900px'></p><button onclick='did(frame.scrollTop)'>In a pane</button></div>
          <div style='overflow: auto'><p style='height: 900px'></p><button onclick='did(`cut off`)'>Cut off</button></div></div>",
    );
    assert_has(&visit.first_look, "more-below: \"Cut off\"");
    visit.does(click("Cut off"), &["cut off"]);
    assert!(!visit.observe().ok().contains("button \"Cut off\""));
    visit.does(click("In a pane"), &["0"]);
}

#[test]
fn what_lies_over_a_target_is_named_and_never_pressed() {
    let mut visit = Visit::to(
        "<button onclick='did(`saved`)'>Save</button>
        <button onclick='ask.showModal()'>Ask</button>
        <button onpointerover='trap.hidden = false' onclick='did(`bait`)'>Bait</button>
        <dialog id=ask aria-label=Question><button onclick='ask.close()'>Dismiss</button></dialog>
        <button id=trap hidden style='position: fixed; inset: 0; width: 100%' onclick='did(`trap`)'>Pay</button>",
    );
    let save = index_of(&visit.first_look, "button \"Save\"");
    visit.click("Ask").ok();
    visit.refuses(click("Save"), "ELEMENT_UNAVAILABLE", "Question");
    assert_has(&visit.act(json!({"action": "click", "element": save})).text, "Question");
    visit.does(click("Dismiss"), &[]);
    visit.does(json!({"action": "click", "element": save}), &["saved"]);

    let swallowed = visit.click("Bait");
    assert!(swallowed.is_error && visit.site.deeds().is_empty(), "{}", swallowed.text);
    assert_has(&swallowed.text, "Pay");
}

#[test]
fn an_index_follows_its_row_through_a_redraw_and_is_refused_once_the_row_is_another() {
    let mut visit = Visit::to(
        "<table id=list></table><script>
          const row = (name) => `<tr><td>${name}<td><button>Delete</button>`;
          const draw = (...names) => (list.innerHTML = names.map(row).join(''));
          list.onclick = (event) => did(event.target.closest('tr').cells[0].textContent);
          draw('Ann', 'Bob');
          onkeydown = ({key}) =>
            key === 'r' ? draw('Cy', 'Bob', 'Ann') : (list.rows[2].cells[0].textContent = 'Eve');
        </script>",
    );
    let anns = json!({"action": "click", "element": index_of(&visit.first_look, "button")});
    visit.refuses(click("Delete"), "ELEMENT_UNAVAILABLE", "ambiguous");
    visit.does(
        json!({"action": "click", "match": {"name": "Delete", "within": {"name": "Bob"}}}),
        &["Bob"],
    );
    visit.act(json!({"action": "key", "key": "r"})).ok();
    visit.does(anns.clone(), &["Ann"]);
    visit.act(json!({"action": "key", "key": "x"})).ok();
    assert!(visit.act(anns).is_error && visit.site.deeds().is_empty());
}

#[test]
fn an_index_does_not_pass_to_the_row_that_takes_its_rows_place() {
    let mut visit = Visit::to(
        "<table id=list></table><script>
          const draw = (name) => (list.innerHTML = `<tr><td><a href=/>${name}</a>
            <td><button onclick=\"did('${name}'); draw('Bob')\">Delete</button>`);
          draw('Ann');
        </script>",
    );
    let anns = json!({"action": "click", "element": index_of(&visit.first_look, "button")});
    assert!(visit.act(json!({"action": "batch", "steps": [anns, anns]})).is_error);
    assert_eq!(visit.site.deeds(), ["Ann"]);
}

#[test]
fn a_fields_index_does_not_pass_to_a_new_line_that_looks_as_its_own_did() {
    let mut visit = Visit::to(
        "<table id=list></table><button onclick='draw(5, 0)'>Add</button><script>
          const line = (sum, at) => `<tr><td><input aria-label=Count oninput='did(${at})'><td>${sum}`;
          const draw = (...sums) => (list.innerHTML = sums.map(line).join(''));
          draw(0);
        </script>",
    );
    let first = json!({"action": "set_value", "element": index_of(&visit.first_look, "entry"), "value": "3"});
    visit.act(json!({"action": "batch", "steps": [click("Add"), first]}));
    assert!(!visit.site.deeds().contains(&"1".into()));
}

#[test]
fn an_index_is_refused_once_a_row_that_is_known_by_a_number_has_another() {
    let mut visit = Visit::to(
        "<button onclick='[a.textContent, b.textContent] = [b.textContent, a.textContent]'>Sort</button>
        <table onclick='did(event.target.closest(`tr`).cells[1].textContent)'>
          <tr><td>Pending<td id=a>1001<td><button>Delete</button>
          <tr><td>Pending<td id=b>1002<td><button>Delete</button></table>",
    );
    let first =
        json!({"action": "click", "element": index_of(&visit.first_look, "button \"Delete\"")});
    visit.act(json!({"action": "batch", "steps": [click("Sort"), first]}));
    assert!(!visit.site.deeds().contains(&"1002".into()));
}

#[test]
fn hovers_menus_drawn_lists_and_drags_work_by_name() {
    let mut visit = Visit::to(
        "<style>li ul { display: none } li:hover > ul { display: block } .option { cursor: pointer }</style>
        <div id=size role=combobox aria-label=Size onclick='sizes.hidden = !sizes.hidden'>Small</div>
        <div id=sizes hidden onclick='did(size.textContent = event.target.textContent); this.hidden = true'>
          <div class=option>Small</div><div class=option>Large</div></div>
        <p draggable=true ondragstart='event.dataTransfer.setData(`text/plain`, `card`)'>Card
        <p ondragover='return false' ondrop='did(event.dataTransfer.getData(`text/plain`))'>Done
        <p oncontextmenu='extra.hidden = false; return false'>Photo
        <p><button id=extra hidden onclick='did(`rotated`)'>Rotate</button>
        <ul><li><a href=#>File</a><ul><li><a href=#>Export</a><ul>
          <li><button onclick='did(`exported`)'>As PDF</button></ul></ul></ul>",
    );
    visit.does(set("Size", "Large"), &["Large"]);
    let (from, to) = (json!({"match": {"name": "Card"}}), json!({"match": {"name": "Done"}}));
    visit.does(json!({"action": "drag", "from": from, "to": to}), &["card"]);
    visit.does(
        json!({"action": "menu", "match": {"name": "Photo"}, "path": ["Rotate"]}),
        &["rotated"],
    );
    visit.does(json!({"action": "menu", "path": "File > Export > As PDF"}), &["exported"]);
    visit.does(aimed("hover", "Photo"), &[]);
    assert_has(&visit.does(aimed("hover", "File"), &[]), "link \"Export\"");
}

#[test]
fn an_entry_is_reached_in_a_drawn_list_that_a_low_pane_cuts_off() {
    let mut visit = Visit::to(
        "<div style='height: 60px; overflow: auto'><div style='position: relative'>
          <div role=combobox aria-label=Item onclick='list.hidden = false'>None</div>
          <div id=list hidden style='position: absolute; cursor: pointer' onclick='did(event.target.textContent)'>
            <p role=option>One<p role=option>Two<p role=option>Three<p role=option>Four</div></div></div>
        <button style='height: 300px' onclick='did(`sent`)'>Send it all</button>",
    );
    visit.act(set("Item", "Four"));
    assert_eq!(visit.site.deeds(), ["Four"]);
}

#[test]
fn a_point_is_that_of_the_image_and_a_click_that_does_nothing_says_so() {
    let mut visit = Visit::to(
        "<button>Idle</button><p style='margin: 300px 500px; width: 20px; height: 20px; background: #f0f'
         onclick='did(`hit`)'>",
    );
    assert_eq!(visit.click("Idle").field("effect"), Some("unchanged"));
    let (x, y) = visit.driver.find(None, [255, 0, 255]);
    visit.does(json!({"action": "click", "x": x, "y": y}), &["hit"]);
}
