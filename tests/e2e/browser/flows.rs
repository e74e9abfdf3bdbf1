//! Flows on the web: saved from one turn, and run for each row of a table.

use super::*;
use agent_rigs::wait::wait_until;

const FORM: &str =
    "<label>Name <input id=who></label><button onclick='did(who.value)'>Add</button>";

fn sharing_with_a_table(rows: usize) -> Visit {
    let mut visit = Visit::to(FORM);
    visit.driver.puppet.finish(&mut visit.driver.tui);
    visit.driver.tui.say("/computer share");
    visit.driver.tui.confirm();
    let open = json!({"app": "Browser", "action": "open", "url": visit.site.url("/")});
    let steps = [open, set("Name", "{{name}}"), click("Add")];
    let flow = json!({"version": 2, "parameters": {"name": "Who"}, "steps": steps});
    visit.driver.agent.write("add.json", flow.to_string());
    let table = String::from_iter((1..=rows).map(|row| format!("{row};n{row}\r\n")));
    visit.driver.agent.write("rows.csv", format!("\u{feff}Members\r\nNo;NAME\r\n{table}"));
    let is_sharing = || visit.driver.agent.run(&["computer", "tool", "list"]).status == 0;
    wait_until("the session to share", is_sharing);
    visit
}

fn every_row_arrives_once(rows: usize) {
    let visit = sharing_with_a_table(rows);
    let arguments = ["computer", "flow", "add.json", "--each", "rows.csv"];
    // With no deadline, since that would depend on the number of rows.
    let ran = visit.driver.agent.command(&arguments).output().unwrap();
    assert!(ran.status.success(), "{ran:?}");
    visit.site.wait_for_deed(&format!("n{rows}"));
    assert_eq!(visit.site.deeds(), Vec::from_iter((1..=rows).map(|row| format!("n{row}"))));
    visit.driver.agent.run(&["replay", "--verify"]).ok();
}

#[test]
fn a_few_rows_arrive_once() {
    every_row_arrives_once(5);
}

#[test]
#[ignore = "it takes minutes; `make soak` runs it"]
fn a_thousand_rows_arrive_once() {
    every_row_arrives_once(1000);
}

#[test]
fn the_persons_flow_does_not_wait_for_an_idle_script_and_its_calls_name_their_row() {
    let mut visit = sharing_with_a_table(2);
    visit.driver.agent.run(&["computer", "flow", "add.json", "name=first"]).ok();
    let open = json!({"url": visit.site.url("/")}).to_string();
    let call = ["computer", "tool", "call", "--name", "open", "--arguments-json", &open];
    visit.driver.agent.run(&call).ok();
    visit.driver.tui.say("/flow run add.json --each rows.csv");
    visit.site.wait_for_deed("n2");
    let timeline = visit.driver.agent.run(&["replay"]);
    let clicks = timeline.ok().lines().filter(|line| line.contains("│ click "));
    let rows = clicks.map(|line| ["· row 1 ·", "· row 2 ·"].map(|row| line.contains(row)));
    assert_eq!(Vec::from_iter(rows.take(2)), [[false, false], [true, false]]);
}

#[test]
fn after_a_kill_the_record_names_the_uncertain_row() {
    let mut visit = sharing_with_a_table(500);
    let lacking = visit.driver.agent.run(&["computer", "flow", "add.json"]);
    assert!(lacking.status == 1 && lacking.stderr.contains("add name=VALUE"), "{lacking:?}");
    visit.driver.tui.say("/flow run add.json --each rows.csv --from 3");
    visit.site.wait_for_deed("n5");
    visit.driver.tui.kill();
    let last = visit.driver.events("flow_row_started").pop().unwrap()["row"].as_u64().unwrap();
    let told = format!("rows 3 to {} are done, and row {last} is uncertain", last - 1);
    assert_has(&visit.driver.agent.run(&["replay"]).stderr, &told);
    let arrived = visit.site.deeds();
    assert!(
        (3..last).all(|row| arrived.contains(&format!("n{row}")))
            && arrived.len() as u64 <= last - 2
    );
    assert_eq!(visit.driver.agent.run(&["computer", "flow", "add.json", "name=a"]).status, 3);
}

#[test]
fn a_twin_is_saved_by_its_row_and_a_gap_is_left_to_the_person() {
    let row =
        |name: &str| format!("<tr><td>{name}<td><button onclick='did(`{name}`)'>Pick</button>");
    let mut visit =
        Visit::to(&format!("<table><tr><th>Who<th>Do{}{}</table>", row("Ann"), row("Bob")));
    visit.driver.puppet.finish(&mut visit.driver.tui);
    let seen = visit.driver.call(json!({"action": "observe", "show": "both", "full": true}));
    let rows = agent_rigs::rows::of(seen.ok());
    let (second, _) = rows.iter().rfind(|(_, row)| row.contains("Pick")).unwrap();
    visit.act(json!({"action": "click", "element": second})).ok();
    visit.act(json!({"action": "click", "x": 900, "y": 700})).ok();
    let saved =
        visit.driver.agent.run(&["replay", "--flow", "/dev/stdout", "--turn", "last"]).json();
    let steps = saved["steps"].as_array().unwrap();
    assert!(steps.iter().all(|step| step["url"].is_null()), "{saved}");
    let [.., picking, gap] = &steps[..] else { panic!("{saved}") };
    assert_eq!(
        (&picking["match"]["within"]["name"], &gap["action"]),
        (&json!("Bob"), &json!("handover"))
    );
}

#[test]
fn the_model_finishes_a_step_and_its_repair_is_saved_only_when_asked() {
    let mut visit = sharing_with_a_table(3);
    let file = visit.driver.agent.workspace().join("add.json");
    let stale = std::fs::read_to_string(&file).unwrap().replace("\"Name\"", "\"Member\"");
    std::fs::write(&file, &stale).unwrap();
    visit.driver.tui.say("/flow continue");
    visit.driver.tui.wait_for("No flow has stopped");
    visit.driver.tui.say("/flow run add.json --each rows.csv");
    visit.driver.tui.wait_for("/flow repair");
    visit.driver.tui.say("/flow repair");
    let asked = visit.driver.puppet.wait_for_held(&visit.driver.tui);
    assert_has(asked.last_said(), "stopped at step 2 of 3");
    visit.observe().ok();
    visit.act(set("Name", "n1")).ok();
    visit.driver.puppet.finish(&mut visit.driver.tui);
    assert_has(&visit.driver.tui.wait_for("/flow keep saves it"), "+ {\"app\": \"Browser\"");
    assert_eq!(std::fs::read_to_string(&file).unwrap(), stale);

    std::fs::write(&file, stale.replace("Who", "The member")).unwrap();
    visit.driver.tui.say("/flow keep");
    visit.driver.tui.wait_for("changed since it ran");
    std::fs::write(&file, &stale).unwrap();
    visit.driver.tui.say("/flow keep");
    visit.driver.tui.wait_for("Saved 3 steps");
    let saved: Value = serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap();
    let step = &saved["steps"][1];
    assert_eq!((&step["match"]["name"], &step["value"]), (&json!("Name"), &json!("{{name}}")));
    visit.driver.tui.say("/flow continue");
    visit.driver.tui.wait_for("The flow is done");
    visit.site.wait_for_deed("n3");
    assert_eq!(visit.site.deeds(), ["n1", "n2", "n3"]);
    visit.driver.agent.run(&["replay", "--verify"]).ok();
}

#[test]
fn a_stopped_flow_does_not_go_on_under_a_later_grant() {
    let mut visit = Visit::to(FORM);
    visit.driver.puppet.finish(&mut visit.driver.tui);
    let steps = json!([{"app": "Browser", "action": "menu", "path": "None"}, click("Add")]);
    visit.driver.agent.write("add.json", json!({ "steps": steps }).to_string());
    visit.driver.tui.say("/flow run add.json");
    visit.driver.tui.wait_for("/flow repair");
    visit.driver.tui.computer_off();
    visit.driver.tui.computer_on("browser");
    visit.driver.tui.say("/flow continue");
    visit.driver.tui.wait_for("Access has ended since the flow stopped");
    assert_eq!(visit.site.deeds(), [""; 0]);
}

#[test]
fn a_point_is_saved_as_the_element_under_it() {
    let style = "position: fixed; left: 0; top: 0; width: 200px; height: 200px";
    let mut visit = Visit::to(&format!("<button style='{style}' onclick='did(1)'>Big</button>"));
    visit.driver.call(json!({"action": "observe", "show": "both"})).ok();
    visit.does(json!({"action": "click", "x": 50, "y": 50}), &["1"]);
    let saved = visit.driver.agent.run(&["replay", "--flow", "/dev/stdout"]).json();
    let last = saved["steps"].as_array().unwrap().last().unwrap();
    assert_eq!((&last["match"]["name"], &last["x"]), (&json!("Big"), &Value::Null), "{saved}");
}
