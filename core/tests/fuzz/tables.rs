//! CSV files, from their bytes to the values that a flow enters.

use crate::{assert_short_inert_line, fuzz};
use agent_core::Finished;
use agent_core::flow::{Flow, Next, Plan};
use fastrand::Rng;
use serde_json::{Value, json};

const PIECES: [&str; 14] =
    ["a", "Zoë", "1", " ", ",", ";", "\t", "\"", "\n", "{{b}}", "}}", "=1+1", "\u{1b}[2J", "\\"];

fn cell(random: &mut Rng) -> String {
    (0..random.u8(..4)).map(|_| random.choice(PIECES).unwrap()).chain(["x"]).collect()
}

/// The rows as a spreadsheet or a person might save them.
fn saved(random: &mut Rng, rows: &[[String; 2]]) -> Vec<u8> {
    let (between, end) =
        (random.choice([",", ";", "\t"]).unwrap(), random.choice(["\n", "\r\n"]).unwrap());
    let mut text = random.choice(["", "\u{feff}", "Members\n", "\n\n"]).unwrap().to_owned();
    text += &(["B", "no", " a"].join(between) + end);
    for [a, b] in rows {
        let cells = [b, "7", a].map(|cell| format!("\"{}\"", cell.replace('"', "\"\"")));
        text += &(cells.join(between) + &end.repeat(random.usize(1..3)));
    }
    text.into_bytes()
}

/// What each row's calls enter.
fn entered(plan: &Plan) -> Vec<Vec<String>> {
    let mut seen = Finished::text("");
    seen.result.frame_id = Some("f1".into());
    let of_row = |row| {
        let (mut run, mut values) = (plan.start(row, Vec::new()), Vec::new());
        while let Next::Call(request) = run.next(Some(&seen)) {
            let call: Value = serde_json::from_str(&request.arguments).unwrap();
            assert!(call["action"] == "wait" || call["action"] == "set_value", "{call}");
            values.extend(call["value"].as_str().map(String::from));
        }
        values
    };
    plan.rows().map(of_row).collect()
}

#[test]
fn fuzz_tables() {
    let set = |value| json!({"app": "a", "action": "set_value", "match": "Key", "value": value});
    let steps = [set("{{a}}"), set("{{b}}")];
    let flow = json!({"version": 2, "parameters": {"a": "", "b": ""}, "steps": steps});
    let flow = Flow::parse(flow.to_string()).unwrap();
    fuzz(|random| {
        let rows = Vec::from_iter((0..random.u8(1..5)).map(|_| [cell(random), cell(random)]));
        let (mut file, is_sound) = (saved(random, &rows), random.bool());
        if !is_sound {
            let start = random.usize(..file.len());
            let end = (start + random.usize(..6)).min(file.len());
            file.splice(start..end, [random.choice(*b"\",;\n\r\0\xffa").unwrap()]);
        }
        let shown = String::from_utf8_lossy(&file);
        match Plan::new(flow.clone(), &Default::default(), Some(&file)) {
            Ok(plan) if is_sound => assert_eq!(entered(&plan), rows, "{shown:?}"),
            Ok(plan) => assert!(entered(&plan).iter().all(|row| row.len() == 2), "{shown:?}"),
            Err(error) => {
                assert!(!is_sound, "{error}: {shown:?}");
                assert_short_inert_line(&error.to_string());
                return false;
            }
        }
        true
    });
}
