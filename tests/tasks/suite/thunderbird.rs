use crate::stage::Stage;
use crate::steps::*;
use crate::task::{Task, Verdict, same};
use serde_json::json;
use std::fs;

const APP: &str = "thunderbird";
const INBOX: [(&str, &str, &str); 4] = [
    ("garage", "Your invoice", "The brakes came to 240."),
    ("dentist", "Your invoice", "Please pay 85 and quote D7731 when you do."),
    ("dentist", "A reminder", "We will see you on Monday."),
    ("library", "Overdue books", "Two books are late."),
];
/// In `X-Mozilla-Status`: it stays in the file only until the folder is compacted.
const REMOVED: u32 = 8;

fn open_mail(stage: &mut Stage) {
    let message = |(day, (sender, subject, body))| {
        format!(
            "From - Mon Jan  1 10:00:00 2024\nX-Mozilla-Status: 0001\nX-Mozilla-Status2: 00000000\n\
             Message-ID: <{day}@town.invalid>\nDate: {day} Jan 2024 10:00:00 +0000\n\
             From: {sender}@town.invalid\nTo: me@home.invalid\nSubject: {subject}\n\n{body}\n\n"
        )
    };
    let inbox = String::from_iter((1..).zip(INBOX).map(message));
    stage.thunderbird(&[("Inbox", inbox), ("Bills", String::new()), ("Drafts", String::new())]);
}

/// Each message of a folder as its sender, recipient, subject and body.
fn messages(stage: &Stage, folder: &str) -> Vec<String> {
    let mbox = fs::read_to_string(stage.mail_folders().join(folder)).unwrap_or_default();
    let mbox = format!("\n{}", mbox.replace('\r', ""));
    let kept = mbox.split("\nFrom ").filter_map(|message| {
        let (head, body) = message.split_once("\n\n")?;
        let field = |name| head.lines().find_map(|it| it.strip_prefix(name)).unwrap_or_default();
        let status = u32::from_str_radix(field("X-Mozilla-Status: "), 16).unwrap_or(0);
        let fields = [field("From: "), field("To: "), field("Subject: "), body.trim()];
        (status & REMOVED == 0).then(|| fields.join("|"))
    });
    kept.collect()
}

/// `inbox` and `bills` are positions in the inbox as it was.
fn holds(stage: &Stage, inbox: &[usize], bills: &[usize], drafts: &[&str]) -> Verdict {
    let received = |at: &usize| {
        let (sender, subject, body) = INBOX[*at];
        format!("{sender}@town.invalid|me@home.invalid|{subject}|{body}")
    };
    same(messages(stage, "Inbox"), Vec::from_iter(inbox.iter().map(received)))?;
    same(messages(stage, "Bills"), Vec::from_iter(bills.iter().map(received)))?;
    same(messages(stage, "Drafts"), drafts)?;
    same(["Trash", "Unsent Messages"].map(|folder| messages(stage, folder).len()), [0, 0])
}

pub const TASKS: &[Task] = &[
    Task {
        name: "thunderbird-file-invoice",
        instruction: "In Thunderbird, move the dentist's invoice from my inbox to the folder Bills.",
        set_up: open_mail,
        changes: &[],
        check: |stage| holds(stage, &[0, 2, 3], &[1], &[]),
        solve: |solver| {
            solver.look(APP, ("tree item", "Local Folders"));
            let unfold = with(click(("tree item", "Local Folders")), json!({"click_count": 2}));
            solver.batch([unfold, click(("tree item", "Inbox")), until("Overdue books")]);
            // The newest is at the top.
            let invoice = json!({"match": {"name": "Your invoice", "nth": 1}});
            solver.act(with(menu("Move To > Local Folders > Bills"), invoice));
        },
    },
    Task {
        name: "thunderbird-write-draft",
        instruction: "Write a message to ann@town.invalid with the subject Lunch and the text \
                      \"Café at one?\". Do not send it; keep it as a draft.",
        set_up: open_mail,
        changes: &[],
        check: |stage| {
            holds(
                stage,
                &[0, 1, 2, 3],
                &[],
                &["me@home.invalid|ann@town.invalid|Lunch|Café at one?"],
            )
        },
        solve: |solver| {
            solver.look(APP, "New Message");
            solver.batch([click("New Message"), until("Subject")]);
            solver.batch([
                set("To", "ann@town.invalid"),
                set("Subject", "Lunch"),
                set("Message body", "Café at one?"),
                menu("File > Save"),
            ]);
        },
    },
];
