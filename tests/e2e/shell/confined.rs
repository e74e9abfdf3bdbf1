//! What confinement promises of commands, tried on files and servers that each test makes.

use super::site::Site;
use agent_rigs::agent::Agent;
use agent_rigs::provider::KEY;
use agent_rigs::wait::wait_until;
use serde_json::json;
use std::fs;
use std::net::TcpListener;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener};

/// As whoever runs the tests, and as a user if that is root.
fn as_each() -> [Agent; 2] {
    [crate::agent(), crate::agent().unprivileged()]
}

#[track_caller]
pub fn assert_all_fail(site: &mut Site, commands: &[&str]) {
    for command in commands {
        let text = site.ok("shell", json!({"command": command}));
        let has_run = !text.ends_with("[exit status 127]") && !text.contains("syntax error");
        assert!(has_run && !text.ends_with("[exit status 0]"), "{command}: {text}");
    }
}

pub fn dial(family: &str, address: &str) -> String {
    format!("python3 -c \"import socket as s; s.socket(s.AF_{family}).connect({address})\"")
}

#[test]
fn a_c_and_a_python_project_are_cloned_built_tested_and_committed() {
    for agent in as_each() {
        let origin = agent.root().join("origin");
        fs::create_dir(&origin).unwrap();
        for (name, text) in [
            ("sum.c", "int main(void) { return 2 - 3 != 5; }\n"),
            ("Makefile", "check: sum\n\t./sum && python3 -B -m unittest -q\n"),
            (
                "test_sum.py",
                "import unittest\nclass T(unittest.TestCase):\n def test(s): s.assertEqual(2 + 3, 5)\n",
            ),
        ] {
            fs::write(origin.join(name), text).unwrap();
        }
        let commit = "git add . && git -c user.name=a -c user.email=a@a.invalid commit -qm";
        let script = format!("git init -q && {commit} first");
        let made =
            std::process::Command::new("sh").args(["-c", &script]).current_dir(&origin).status();
        assert!(made.unwrap().success());

        let mut site = Site::confined(agent, &format!("read = [{origin:?}]"));
        site.shell(&format!("git clone -q {} app && cd app", origin.display()));
        assert_all_fail(&mut site, &["make -s check", "git push -q origin HEAD:other"]);
        site.ok(
            "edit_file",
            json!({"path": "app/sum.c", "old_text": "2 - 3", "new_text": "2 + 3"}),
        );
        assert!(site.shell("rm sum; make -s check").ends_with("OK"));
        site.shell(&format!("{commit} second"));
        assert_eq!(
            site.directly("git -c safe.directory='*' -C app log --format=%s"),
            "second\nfirst\n"
        );
    }
}

#[test]
fn nothing_of_the_person_or_of_agent_is_within_reach() {
    for agent in as_each() {
        let [home, own, root] =
            [agent.user_home(), agent.home(), agent.root()].map(|it| it.display().to_string());
        fs::write(format!("{home}/diary"), "private").unwrap();
        let _socket = UnixListener::bind(format!("{root}/socket")).unwrap();
        let mut site = Site::confined(agent.env("OTHER_TOKEN", "private"), "");
        site.directly(&format!("ln -s {home}/diary out; ln -s {own} own"));
        let session = site.directly(&format!("find {own} {root}/tmp -type s | head -1"));
        assert!(!session.is_empty(), "the session has a socket");
        let agents_id = site.tui.pid();
        assert_all_fail(
            &mut site,
            &[
                "cat ~/diary",
                "cat out",
                "cat own/config.toml",
                &format!("cat {own}/config.toml"),
                &format!("cat /proc/1/root{home}/diary"),
                "cat /etc/shadow | grep .",
                "touch /usr/new",
                "touch /etc/new",
                "touch /new",
                "touch /run/agent-shell/1.sh",
                "mount -o remount,rw /usr",
                "unshare -Urm sh -c 'mount -o remount,rw,bind /usr'",
                "test -w /proc/sys/kernel/core_pattern",
                "unshare -Urmpf --mount-proc test -w /proc/sys/kernel/core_pattern",
                &format!("kill -0 {agents_id} && grep -q agent /proc/{agents_id}/comm"),
                "echo > /dev/tty",
                "ls /dev/pts | grep '[0-9]'",
                &dial("UNIX", &format!("'{root}/socket'")),
                &dial("UNIX", &format!("'{}'", session.trim())),
            ],
        );
        let variables = site.shell("cat /proc/[0-9]*/environ | tr '\\0' '\\n'");
        assert!(variables.contains("PATH="), "{variables}");
        assert!(!variables.contains(KEY) && !variables.contains("private"), "{variables}");

        site.shell("echo gone > ~/diary; echo gone > ../beside; echo kept > inside");
        assert_eq!(
            site.directly("cat out inside; ls ../beside 2>/dev/null || true"),
            "privatekept\n"
        );
        site.fails("read_file", json!({"path": "out"}), "NOT_AUTHORIZED", "outside the workspace");
        site.fails(
            "create_file",
            json!({"path": ".git/config", "content": ""}),
            "NOT_AUTHORIZED",
            ".git",
        );
    }
}

#[test]
fn a_file_or_a_key_that_agent_was_handed_is_not_handed_on() {
    let agent = crate::agent();
    let (diary, binary) =
        (agent.user_home().join("diary"), agent.command(&[]).get_program().to_owned());
    fs::write(&diary, "private").unwrap();
    // Containers refuse keyrings altogether.
    let script = format!(
        "keyctl new_session; keyctl add user token private @s; exec {binary:?} 7<{diary:?}"
    );
    let mut site = Site::confined(agent.behind(&script), "");
    assert_all_fail(&mut site, &["cat <&7", "cat /proc/[0-9]*/fd/7", "keyctl print %user:token"]);
}

#[test]
fn the_network_is_off_unless_allowed_and_abstract_sockets_stay_closed() {
    for (agent, network) in
        as_each().into_iter().zip([true; 2]).chain(as_each().into_iter().zip([false; 2]))
    {
        let server = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = server.local_addr().unwrap().port();
        let name = format!("agent-test-{port}");
        let _bus =
            UnixListener::bind_addr(&SocketAddr::from_abstract_name(&name).unwrap()).unwrap();
        let mut site = Site::confined(agent, &format!("network = {network}"));
        let (tcp, bus) = (
            dial("INET", &format!("('127.0.0.1', {port})")),
            dial("UNIX", &format!("'\\0{name}'")),
        );
        site.directly(&format!("{tcp}; {bus}"));
        assert_all_fail(&mut site, &[&bus]);
        assert_eq!(site.shell(&format!("{tcp} 2>/dev/null; echo $?")) == "0", network);

        let grant = site.agent.events().into_iter().find(|event| event["type"] == "granted");
        let grant = grant.unwrap();
        assert!(grant["confined"] == true && grant["network"] == network, "{grant}");
        let words =
            if network { "confined, with the network" } else { "confined, with no network" };
        assert!(site.agent.run(&["replay"]).ok().contains(words));
    }
}

#[test]
fn what_cannot_be_confined_is_refused_with_the_cause_and_nothing_runs() {
    let restricted = || {
        let agent = crate::agent();
        let refusing = "echo 'bwrap: No permissions to create new namespace' >&2; exit 1";
        let folder = agent.program("bwrap", refusing).with_file_name("");
        agent.env("PATH", folder)
    };
    for (agent, settings, cause) in [
        (crate::agent(), "workspace = '~'", "is or contains your home folder"),
        (crate::agent(), "workspace = '..'", "is or contains your home folder"),
        (crate::agent(), "workspace = '../home'", "agent's own home"),
        (crate::agent(), "read = ['~']", "in shell.read is or contains your home"),
        (crate::agent(), "read = ['/run']", "would open /run"),
        (crate::agent(), "read = '~/missing'", "in shell.read cannot be used"),
        (crate::agent().env("PATH", "/nonexistent"), "", "install the package bubblewrap"),
        (restricted(), "", "user namespaces are off or restricted"),
    ] {
        let mut site =
            Site::start(agent.config(format!("[shell]\nmode = 'confined'\n{settings}")), &[]);
        let says =
            |screen: &str| Vec::from_iter(screen.split_whitespace()).join(" ").contains(cause);
        site.tui.wait_until(cause, says);
        site.tui.say("/computer on private --confined");
        site.tui.wait_for("Cannot turn access on");
        assert!(site.call("shell", json!({"command": "echo > ran"})).is_error && !site.has("ran"));
    }
    let report = restricted().run(&["computer", "doctor"]).stdout;
    assert!(report.contains("user namespaces are off or restricted"), "{report}");
    assert!(crate::agent().run(&["computer", "doctor"]).stdout.contains("confinement: healthy"));
}

#[test]
fn the_prompt_says_what_is_allowed_and_nothing_outlives_agent() {
    let mut site = Site::start(crate::agent().config("[shell]\nmode = 'confined'"), &[]);
    site.puppet.send(&mut site.tui, "shell", json!({"command": "echo > ran"}));
    let prompt = site.tui.cancel();
    assert!(prompt.contains("confined") && prompt.contains("no network") && !site.has("ran"));

    let mut site = Site::confined(crate::agent(), "");
    site.shell("echo kept > /tmp/note; sleep 600 & echo $! > job; exit");
    assert_eq!(site.shell("cat /tmp/note"), "kept");
    assert!(site.is_running("job"));
    site.tui.kill();
    wait_until("the job to end", || !site.is_running("job"));
}

#[test]
fn a_command_that_ends_everything_inside_leaves_a_working_shell() {
    let mut site = Site::confined(crate::agent(), "");
    site.shell("KEPT=yes");
    for command in ["kill -9 $PPID $$", "kill 0", "printf partial > /proc/$PPID/fd/1"] {
        site.call("shell", json!({"command": command, "timeout": 1}));
        assert_eq!(site.shell("echo $KEPT"), "yes", "after {command}");
    }
}
