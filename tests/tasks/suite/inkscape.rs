use crate::stage::Stage;
use crate::steps::*;
use crate::task::{Task, Verdict, same};

const APP: &str = "inkscape";
const FILE: &str = "house.svg";
const DRAWING: &str = r#"<svg xmlns="http://www.w3.org/2000/svg" width="400" height="300" viewBox="0 0 400 300">
<rect id="wall" x="40" y="120" width="200" height="150" style="fill:#cccccc"/>
<rect id="door" x="110" y="190" width="50" height="80" style="fill:#ff0000"/>
<circle id="sun" cx="320" cy="70" r="40" style="fill:#ffcc00"/>
</svg>"#;

fn open_house(stage: &mut Stage) {
    stage.desktop.spawn(APP, &[&stage.write(FILE, DRAWING)]);
    stage.desktop.wait_for_window(FILE);
}

/// The page and each shape, as its sorted attributes. Inkscape's notes for itself are left out.
fn shapes(svg: &str) -> Vec<Vec<String>> {
    let tags = svg.split('<').filter_map(|tag| tag.split_once(char::is_whitespace));
    let drawn = tags.filter(|(name, _)| !name.contains([':', '?', '!', '>']) && *name != "defs");
    let attributes = drawn.map(|(name, rest)| {
        let parts = Vec::from_iter(rest.split('"'));
        let pairs = parts.as_chunks().0.iter().map(|[key, value]| (key.trim(), value));
        let is_a_note =
            |key: &str| key.contains(':') || name == "svg" && matches!(key, "id=" | "version=");
        let kept =
            pairs.filter(|(key, _)| !is_a_note(key)).map(|(key, value)| format!("{key}{value}"));
        let mut all = Vec::from_iter(kept.chain([name.into()]));
        all.sort();
        all
    });
    attributes.collect()
}

fn differs_by(stage: &Stage, old: &str, new: &str) -> Verdict {
    same(shapes(&stage.text(FILE)?), shapes(&DRAWING.replace(old, new)))
}

pub const TASKS: &[Task] = &[
    Task {
        name: "inkscape-paint-door",
        instruction: "In the drawing that is open in Inkscape, make the door navy blue, and save it.",
        set_up: open_house,
        changes: &[FILE],
        check: |stage| differs_by(stage, "#ff0000", "#000080"),
        solve: |solver| {
            solver.look(APP, "Object");
            solver.batch([menu("Object > Layers and Objects"), until("door")]);
            solver.batch([click("door"), click("Navy (#000080)"), key("ctrl+s")]);
        },
    },
    Task {
        name: "inkscape-move-sun",
        instruction: "In the drawing that is open in Inkscape, move the sun to the left, so that its \
                      left edge is 20 px from that of the page. Save it.",
        set_up: open_house,
        changes: &[FILE],
        check: |stage| differs_by(stage, r#"cx="320""#, r#"cx="60""#),
        solve: |solver| {
            solver.look(APP, "Object");
            solver.batch([menu("Object > Layers and Objects"), until("sun")]);
            solver.batch([click("sun"), set(("spin button", "X"), "20"), menu("File > Save")]);
        },
    },
];
