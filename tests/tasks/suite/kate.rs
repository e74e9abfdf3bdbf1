use crate::stage::Stage;
use crate::steps::*;
use crate::task::{Task, same};
use agent_rigs::wait::wait_until;
use std::collections::BTreeSet;
use std::fs;

const SETTINGS: &str = "verbose = True\ndebug = True\nretries = 3\n";
const BRACKETS: &str = "Auto Brackets=true";

/// The lines of the groups that the editor's pages of the settings write.
fn editor_settings(stage: &Stage, file: &str) -> BTreeSet<String> {
    let saved = fs::read_to_string(stage.config(file)).unwrap_or_default();
    let groups = saved.split("\n[").filter(|group| group.starts_with("KTextEditor "));
    groups.flat_map(str::lines).map(String::from).collect()
}

pub const TASKS: &[Task] = &[
    Task {
        name: "kate-replace-word",
        instruction: "In settings.conf, which is open in Kate, set debug to False and save the file.",
        set_up: |stage| stage.kate("settings.conf", SETTINGS),
        changes: &["settings.conf"],
        check: |stage| {
            same(stage.text("settings.conf")?, "verbose = True\ndebug = False\nretries = 3\n")
        },
        solve: |solver| {
            solver.look("Kate", SETTINGS.trim());
            let word = select(solver.index("debug = True"), "True");
            let word = with(word, serde_json::json!({"prefix": "debug = "}));
            solver.batch([word, write("False"), key("ctrl+s")]);
        },
    },
    Task {
        name: "kate-configure",
        instruction: "Stop Kate from closing brackets by itself when I type an opening one.",
        set_up: |stage| {
            stage.kate("settings.conf", SETTINGS);
            wait_until("Kate's defaults", || editor_settings(stage, "katerc").contains(BRACKETS));
            fs::copy(stage.config("katerc"), stage.config("katerc.before")).unwrap();
        },
        changes: &[],
        check: |stage| {
            let [then, now] = ["katerc.before", "katerc"].map(|it| editor_settings(stage, it));
            same(Vec::from_iter(then.difference(&now)), [BRACKETS])
                .and(same(now.contains("Auto Brackets=false"), true))
        },
        solve: |solver| {
            solver.look("Kate", "Settings");
            solver.batch([
                click("Settings"),
                click("Configure Kate..."),
                click("Editing"),
                set("Automatically close brackets when opening bracket is typed", "false"),
                click(("button", "Save")),
            ]);
        },
    },
    Task {
        name: "kate-save-a-variant",
        instruction: "Make a copy of settings.conf, which is open in Kate, as \
                      {files}/quiet.conf, without the line about verbose and with 10 retries. The \
                      original must stay as it is.",
        set_up: |stage| stage.kate("settings.conf", SETTINGS),
        changes: &["quiet.conf"],
        check: |stage| same(stage.text("quiet.conf")?, "debug = True\nretries = 10\n"),
        solve: |solver| {
            solver.look("Kate", SETTINGS.trim());
            solver.batch([key("ctrl+shift+s"), until("Cancel")]);
            let path = solver.path("quiet.conf");
            let is_plasmas_dialog = solver.sees("combo box \"Name\"");
            let field =
                if is_plasmas_dialog { ("combo box", "Name") } else { ("entry", "File name") };
            solver.batch([
                set(field, &path),
                click(("button", "Save")),
                until(("text area", "quiet.conf")),
            ]);
            solver.batch([
                set(("text area", "quiet.conf"), "debug = True\nretries = 10\n"),
                key("ctrl+s"),
            ]);
        },
    },
    Task {
        name: "kate-sort-lines",
        instruction: "Open {files}/guests.txt in Kate, put its lines in alphabetical order, and save it.",
        set_up: |stage| _ = stage.write("guests.txt", "tern\nauk\nwren\nlark"),
        changes: &["guests.txt"],
        check: |stage| same(stage.text("guests.txt")?.trim_end(), "auk\nlark\ntern\nwren"),
        solve: |solver| {
            solver.call(with(open(&solver.path("guests.txt")), serde_json::json!({"app": "Kate"})));
            let sort = menu("Tools > Scripts > Editing > Sort Selected Text Alphabetically");
            solver.batch([key("ctrl+a"), sort, key("ctrl+s")]);
        },
    },
];
