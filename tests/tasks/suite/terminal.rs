use crate::stage::Stage;
use crate::steps::*;
use crate::task::{Task, same};
use serde_json::{Value, json};

const APP: &str = "xfce4-terminal";

/// It makes up its ticket, and keeps a copy for the checker outside the task's folder.
const BACKUP: &str = "seq -f 'copying file %g' 300\n\
    ticket=T$RANDOM$RANDOM\n\
    echo $ticket >> ~/tickets\n\
    echo \"Finished. Your ticket is $ticket\"\n";

fn open_terminal(stage: &Stage) {
    let mut command = stage.desktop.command(APP);
    command.args(["--disable-server", "--title=Shell", "--working-directory"]).arg(&stage.files);
    stage.desktop.start(command.env("PS1", "ready$ ").args(["-x", "bash", "--norc"]));
    stage.desktop.wait_for_window("Shell");
}

fn until_text(text: &str) -> Value {
    json!({"action": "wait", "duration_ms": 10_000, "until": {"text": text}})
}

pub const TASKS: &[Task] = &[
    Task {
        name: "terminal-note-ticket",
        instruction: "In the terminal, run backup.sh with bash, once. Put the ticket that it gives \
                      you into ticket.txt, beside it.",
        set_up: |stage| {
            stage.write("backup.sh", BACKUP);
            open_terminal(stage);
        },
        changes: &["ticket.txt"],
        check: |stage| {
            let given = std::fs::read_to_string(stage.desktop.home().join("tickets"));
            same(stage.text("ticket.txt")?.trim(), given.map_err(|it| it.to_string())?.trim())
        },
        solve: |solver| {
            solver.call(with(until_text("ready$"), json!({"app": APP})));
            solver.batch([write("bash backup.sh\n"), until_text("Finished")]);
            solver.act(search("ticket"));
            let ticket = solver.word_after("Your ticket is");
            solver.act(write(&format!("echo {ticket} > ticket.txt\n")));
        },
    },
    Task {
        name: "terminal-remove-largest",
        instruction: "The disk is filling up. Use the terminal to delete the largest file in logs, \
                      and no other.",
        set_up: |stage| {
            for day in 1..=60 {
                let size = if day == 23 { 9000 } else { 100 + day * 37 % 61 * 50 };
                stage.write(&format!("logs/day-{day}.log"), "x".repeat(size));
            }
            open_terminal(stage);
        },
        changes: &["logs/day-23.log"],
        check: |stage| stage.lacks("logs/day-23.log"),
        solve: |solver| {
            solver.call(with(until_text("ready$"), json!({"app": APP})));
            // The largest comes first, and so scrolls out of view.
            solver.batch([write("ls -1S logs | cat -n\n"), until_text("60")]);
            for _ in 0..5 {
                solver.act(json!({"action": "read"}));
                assert!(solver.sees("only the lines in view"), "nothing says that there is more");
                if solver.sees(" 1\t") {
                    break;
                }
                solver.act(key("shift+pageup"));
            }
            let largest = solver.word_after(" 1\t");
            solver.act(write(&format!("rm logs/{largest}\n")));
        },
    },
];
