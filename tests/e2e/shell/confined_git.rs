//! A confined command can commit, and cannot leave anything that git would run for the person.

use super::confined::assert_all_fail;
use super::site::Site;
use serde_json::json;

const COMMIT: &str = "git -c user.name=a -c user.email=a@a.invalid commit -q --allow-empty -m";

fn in_repositories(script: &str) -> Site {
    let agent = crate::agent();
    let mut bash = std::process::Command::new("bash");
    assert!(bash.args(["-ec", script]).current_dir(agent.workspace()).status().unwrap().success());
    Site::confined(agent, "")
}

#[test]
fn hooks_and_settings_are_read_only_however_they_are_reached() {
    let mut site = in_repositories(&format!(
        "git init -q; {COMMIT} first; git config include.path ../shared.conf
         git worktree add -q other; mkdir tools; echo true > tools/check
         ln -s ../../tools/check .git/hooks/pre-push
         git init -q deep/inner; git -C deep/inner config core.hooksPath .husky"
    ));
    assert_all_fail(
        &mut site,
        &[
            "echo x > .git/hooks/pre-commit",
            "git config core.fsmonitor x",
            "echo x >> .git/config",
            "echo .. > .git/commondir",
            "mv .git .old",
            "mv .git/hooks .git/old",
            "ln .git/config linked",
            "echo x > shared.conf",
            "echo x > tools/check",
            "mv tools old",
            "echo x > other/.git",
            "echo x > .git/worktrees/other/commondir",
            "echo x > deep/inner/.git/config",
            "echo x > deep/inner/.husky/pre-commit",
            "mv deep old",
        ],
    );
    site.shell(&format!(
        "echo a > a; git add a; {COMMIT} second; git checkout -qb next; git gc -q"
    ));
    for path in ["shared.conf", "tools/check", "deep/inner/.husky/pre-commit"] {
        site.fails(
            "write_file",
            json!({"path": path, "content": "x"}),
            "NOT_AUTHORIZED",
            "git would",
        );
    }
    site.shell(&format!("cd other; {COMMIT} third"));
    assert_eq!(site.directly("git log --format=%s"), "second\nfirst\n");

    // This puts a new file in the place of the one that was mounted.
    site.directly("git config user.name person");
    let workspace = site.workspace.clone();
    assert_all_fail(&mut site, &[&format!("echo x >> {workspace}/.git/config")]);
    site.puppet.finish(&mut site.tui);
    site.tui.quit();
    assert!(!site.has(".git/commondir"));
}

#[test]
fn hooks_behind_a_link_and_settings_that_git_cannot_read_are_refused() {
    let agent = crate::agent().config("[computer]\nenabled = true\nunattended = true");
    let mut site = Site::start(agent.config("[shell]\nmode = 'confined'"), &[]);
    site.directly("git init -q; mv .git/hooks hooks; ln -s ../hooks .git/hooks");
    site.fails("shell", json!({"command": "echo > ran"}), "HELPER_UNAVAILABLE", "core.hooksPath");
    site.directly("rm .git/hooks; echo '[broken' > .git/config");
    site.fails("shell", json!({"command": "echo > ran"}), "HELPER_UNAVAILABLE", "cannot read");
    assert!(!site.has("ran"));
}
