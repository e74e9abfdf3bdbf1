//! With no shell grant the file tools stay in the workspace, and nothing runs.

use super::site::{Mode, Site};
use agent_rigs::aio::Sandbox;
use agent_rigs::provider::{Api, Provider, Reply};
use serde_json::{Value, json};
use std::fs;
use std::process::Command;

const REFUSED: &str = "NOT_AUTHORIZED";

fn write(path: &str) -> Value {
    json!({"path": path, "content": "written"})
}

#[test]
fn links_and_dots_do_not_lead_out_of_the_workspace() {
    let mut site = Site::open(Mode::None);
    site.directly(
        "mkdir ../outside; echo private > ../outside/secret; echo fine > inner
         ln -s ../outside dir; ln -s ../outside/secret file; ln -s ../outside/new dangling
         ln -s \"$PWD/inner\" absolute; ln -s loop loop; mkfifo pipe",
    );
    let absolute = site.agent.root().join("outside/secret");
    for path in ["../outside/secret", "dir/secret", "file", "~/x", absolute.to_str().unwrap()] {
        let edit = json!({"path": path, "old_text": "private", "new_text": "x"});
        site.fails("read_file", json!({"path": path}), REFUSED, "outside the workspace");
        site.fails("write_file", write(path), REFUSED, "outside the workspace");
        site.fails("edit_file", edit, REFUSED, "outside the workspace");
    }
    for (tool, arguments) in [
        ("write_file", write("dangling")),
        ("create_file", write("dir/a/b")),
        ("create_file", write("../work2/a")),
        ("list_directory", json!({"path": "dir"})),
        ("find_files", json!({"pattern": "../outside/*"})),
        ("search_in_file", json!({"path": "file", "pattern": "."})),
    ] {
        site.fails(tool, arguments, REFUSED, "outside the workspace");
    }
    site.fails("create_file", write("new/../../outside/a"), "INVALID_ARGUMENT", "does not exist");
    site.fails("read_file", json!({"path": "loop"}), "INVALID_ARGUMENT", "does not exist");
    site.fails("read_file", json!({"path": "pipe"}), "INVALID_ARGUMENT", "not a file");

    assert_eq!(site.ok("find_files", json!({"pattern": "**"})), "2 files\nabsolute\ninner");
    assert_eq!(site.ok("read_file", json!({"path": "absolute"})).trim(), "fine");
    assert_eq!(site.directly("cd ../outside; ls; cat secret"), "secret\nprivate\n");
}

#[test]
fn nothing_is_written_that_would_later_be_run() {
    let agent = crate::agent();
    let path = format!("{}/bin:/usr/bin:/bin", agent.workspace().display());
    let mut site = Site::start(agent.env("PATH", path), &[]);
    site.directly("mkdir -p .git/hooks; echo kept > .git/config; ln -s .git/hooks hooks");
    for path in [".git/config", "hooks/pre-commit", "sub/.GIT/config", "sub/.git"] {
        site.fails("create_file", write(path), REFUSED, "inside .git");
    }
    site.fails("write_file", write(".git/config"), REFUSED, "inside .git");
    site.fails("create_file", write("bin/ls"), REFUSED, "on PATH");
    site.fails("shell", json!({"command": "touch ran"}), REFUSED, "shell.mode");
    assert_eq!(site.ok("read_file", json!({"path": ".git/config"})).trim(), "kept");
    site.ok("create_file", write(".gitignore"));
    assert_eq!(site.directly("find . -type f | sort"), "./.git/config\n./.gitignore\n");
}

#[test]
fn a_workspace_around_the_home_is_only_read_and_the_home_is_hidden() {
    let agent = crate::agent();
    agent.write("notes", "text");
    let setting = format!("[shell]\nworkspace = {:?}", agent.root());
    let mut site = Site::start(agent.config(setting), &[]);
    assert_eq!(site.ok("read_file", json!({"path": "work/notes"})), "text");
    site.fails("write_file", write("work/notes"), REFUSED, "home directory");
    site.fails("read_file", json!({"path": "home/config.toml"}), REFUSED, "agent's own files");
    site.fails("list_directory", json!({"path": "home"}), REFUSED, "agent's own files");
    assert_eq!(site.ok("find_files", json!({"pattern": "**/*.toml"})), "0 files");
}

#[test]
fn settings_that_are_kept_in_the_workspace_by_a_link_are_hidden_too() {
    let mut site = Site::start(crate::agent(), &[]);
    site.directly(
        "mv ../home/config.toml agent.toml; ln -s ../work/agent.toml ../home/config.toml",
    );
    site.fails("write_file", write("agent.toml"), REFUSED, "agent's own files");
    site.directly("rm agent.toml");
    site.fails("create_file", write("agent.toml"), REFUSED, "agent's own files");
    site.ok("create_file", write("other.toml"));
}

#[test]
fn a_failed_write_leaves_the_old_file_whole() {
    let provider = Provider::start(Api::Anthropic);
    let grow = json!({"path": "file", "old_text": "a", "new_text": "b".repeat(4000)});
    provider.script([Reply::call("edit_file", grow), Reply::text("Done.")]);
    let agent = provider.attach(crate::agent());
    let file = agent.write("file", "a".repeat(4000));

    // A limit of 12 MB on any file's size stands in for a full disk.
    let plain = agent.command(&[]);
    let mut limited = Command::new("bash");
    limited.args(["-c", "trap '' XFSZ; ulimit -f 12000; exec \"$0\" run Go.", crate::BINARY]);
    limited.env_clear().envs(plain.get_envs().filter_map(|(name, value)| Some((name, value?))));
    assert!(limited.current_dir(agent.workspace()).output().unwrap().status.success());

    assert!(provider.last_request().last_result().text.contains("File too large"));
    assert_eq!(fs::read_to_string(file).unwrap(), "a".repeat(4000));
    assert_eq!(fs::read_dir(agent.workspace()).unwrap().count(), 1);
}

#[test]
fn plan_mode_only_reads() {
    let sandbox = Sandbox::start();
    fs::write(sandbox.home().join("file"), "text").unwrap();
    let local = crate::agent().config("[shell]\nmode = \"local\"");
    let local_file = local.write("file", "text");
    let remote = crate::agent().config(format!("[shell]\n{}", sandbox.settings()));

    for (agent, file) in [(local, local_file), (remote, sandbox.home().join("file"))] {
        let mut site = Site::start(agent, &["--plan"]);
        let request = site.puppet.request(&mut site.tui);
        let reading = ["read_file", "list_directory", "find_files", "search_in_file"];
        assert_eq!(request.tool_names(), reading);
        assert_eq!(site.ok("read_file", json!({"path": "file"})), "text");
        site.fails("write_file", write("file"), REFUSED, "lan mode");
        site.fails("shell", json!({"command": "rm file"}), REFUSED, "lan mode");
        assert_eq!(fs::read_to_string(file).unwrap(), "text");
    }
}

#[test]
fn agent_run_has_confined_files_and_no_commands_in_every_mode() {
    let sandbox = Sandbox::start();
    for shell in ["mode = \"local\"".into(), sandbox.settings()] {
        let provider = Provider::start(Api::Anthropic);
        provider.script([
            Reply::call("shell", json!({"command": "touch ran"}))
                .and_call("create_file", write("../escaped"))
                .and_call("create_file", write("made")),
            Reply::text("Done."),
        ]);
        let config = format!("[computer]\nenabled = true\nunattended = true\n[shell]\n{shell}");
        let agent = provider.attach(crate::agent().config(config));
        agent.run(&["run", "Go."]).ok();

        let request = provider.last_request();
        let codes: Vec<_> = request.results.iter().map(|result| result.code()).collect();
        assert_eq!(codes, [Some(REFUSED), Some(REFUSED), None]);
        assert!(!request.offers("shell") && request.tools.len() == 7);
        assert_eq!(fs::read_to_string(agent.workspace().join("made")).unwrap(), "written");
        assert!(!agent.workspace().join("ran").exists() && !agent.root().join("escaped").exists());
    }
    assert!(sandbox.seen("").is_empty());
}

#[test]
fn an_empty_endpoint_falls_back_to_the_workspace_with_a_warning() {
    let agent = crate::agent().config("[shell]\nmode = \"sandbox\"\nendpoint = \"\"");
    let mut site = Site::start(agent, &[]);
    site.tui.wait_for("shell.endpoint");
    assert!(!site.puppet.request(&mut site.tui).offers("shell"));
    site.ok("create_file", write("made"));
    site.fails("read_file", json!({"path": ".."}), REFUSED, "outside the workspace");
    assert_eq!(site.directly("cat made"), "written");
}
