//! A TUI whose model is the test, and a way to its workspace that does not go through `agent`.

use agent_rigs::agent::{Agent, Tui};
use agent_rigs::aio::{MakersClient, Sandbox};
use agent_rigs::provider::{Puppet, ToolResult};
use serde_json::{Value, json};
use std::env;
use std::process::Command;

/// The endpoint of a live sandbox, which then takes the stand-in's place, and its token.
const LIVE: &str = "AGENT_TEST_SANDBOX";
const LIVE_TOKEN: &str = "AGENT_TEST_SANDBOX_TOKEN";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    None,
    Local,
    Confined,
    Sandbox,
}

pub struct Site {
    pub tui: Tui,
    pub puppet: Puppet,
    pub agent: Agent,
    pub workspace: String,
    live: Option<MakersClient>,
    stand_in: Option<Sandbox>,
    /// In which confined commands know their process ids.
    namespace: Option<String>,
}

pub fn live_sandbox() -> Option<MakersClient> {
    Some(MakersClient { endpoint: env::var(LIVE).ok()?, token: env::var(LIVE_TOKEN).ok() })
}

impl Site {
    pub fn open(mode: Mode) -> Self {
        match (mode, live_sandbox()) {
            (Mode::None, _) => Self::start(crate::agent(), &[]),
            (Mode::Local, _) => Self::granted(crate::agent().config("[shell]\nmode = 'local'")),
            (Mode::Confined, _) => Self::confined(crate::agent(), ""),
            (Mode::Sandbox, Some(live)) => Self::live(live),
            (Mode::Sandbox, None) => Self::stand_in(Sandbox::start(), crate::agent(), ""),
        }
    }

    /// `more` follows the keys of `[shell]`.
    pub fn confined(agent: Agent, more: &str) -> Self {
        let mut site = Self::granted(agent.config(format!("[shell]\nmode = 'confined'\n{more}")));
        site.namespace = Some(site.shell("readlink /proc/self/ns/pid"));
        site
    }

    fn granted(agent: Agent) -> Self {
        let mut site = Self::start(agent, &[]);
        site.puppet.send(&mut site.tui, "list_directory", json!({}));
        site.tui.confirm();
        site.result().ok();
        site
    }

    pub fn start(agent: Agent, args: &[&str]) -> Self {
        let puppet = Puppet::start();
        let agent = puppet.attach(agent);
        let workspace = agent.workspace().canonicalize().unwrap().display().to_string();
        let (live, stand_in, namespace) = Default::default();
        Self { tui: agent.tui(args), puppet, agent, workspace, live, stand_in, namespace }
    }

    /// `more` follows the keys of `[shell]`.
    pub fn stand_in(sandbox: Sandbox, agent: Agent, more: &str) -> Self {
        let mut site =
            Self::start(agent.config(format!("[shell]\n{}\n{more}", sandbox.settings())), &[]);
        site.workspace = sandbox.home().display().to_string();
        site.stand_in = Some(sandbox);
        site
    }

    pub fn live(client: MakersClient) -> Self {
        let workspace = client.bash("mktemp -d -p \"$HOME\"").trim().to_string();
        let endpoint = &client.endpoint;
        let mut agent = crate::agent().config(format!(
            "[shell]\nmode = \"sandbox\"\nendpoint = {endpoint:?}\nworkspace = {workspace:?}"
        ));
        if let Some(token) = &client.token {
            agent = agent.config("token_env = \"TOKEN\"").env("TOKEN", token);
        }
        let mut site = Self::start(agent, &[]);
        (site.workspace, site.live) = (workspace, Some(client));
        site
    }

    pub fn sandbox(&self) -> &Sandbox {
        self.stand_in.as_ref().expect("the site has a stand-in")
    }

    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> ToolResult {
        self.puppet.call(&mut self.tui, tool, arguments)
    }

    #[track_caller]
    pub fn result(&mut self) -> ToolResult {
        self.puppet.result(&mut self.tui)
    }

    /// The text of a call that must succeed.
    #[track_caller]
    pub fn ok(&mut self, tool: &str, arguments: Value) -> String {
        self.call(tool, arguments).ok().into()
    }

    /// Checks that a call fails with this code, and that its short text has these words.
    #[track_caller]
    pub fn fails(&mut self, tool: &str, arguments: Value, code: &str, words: &str) {
        let result = self.call(tool, arguments.clone());
        let ToolResult { text, is_error, .. } = &result;
        let fits = *is_error && result.code() == Some(code) && text.contains(words);
        assert!(fits && text.len() < 1000, "{tool} {arguments} gave: {text}");
    }

    /// The output of a command that must exit with 0.
    #[track_caller]
    pub fn shell(&mut self, command: &str) -> String {
        let text = self.ok("shell", json!({"command": command}));
        let output = text.strip_suffix("[exit status 0]");
        output.unwrap_or_else(|| panic!("{command} gave: {text}")).trim_end().into()
    }

    /// Runs a script in the workspace, without `agent`, to arrange or to judge. It must succeed.
    #[track_caller]
    pub fn directly(&self, script: &str) -> String {
        let script = format!("cd '{}'\n{script}", self.workspace);
        if let Some(client) = &self.live {
            return client.bash(&script);
        }
        let ran = Command::new("bash").args(["-ec", &script]).output().unwrap();
        assert!(ran.status.success(), "{script}: {}", String::from_utf8_lossy(&ran.stderr));
        String::from_utf8_lossy(&ran.stdout).into_owned()
    }

    /// Whether the process whose id is in this file of the workspace still runs.
    pub fn is_running(&self, pid_file: &str) -> bool {
        let script = match &self.namespace {
            None => format!("pid=$(cat {pid_file}); cat /proc/$pid/stat 2>/dev/null || true"),
            Some(namespace) => format!(
                r#"for it in $(grep -lsP "^NSpid:.*\t$(cat {pid_file})$" /proc/[0-9]*/status); do
                    [ "$(readlink ${{it%/*}}/ns/pid)" != '{namespace}' ] || cat ${{it%/*}}/stat || true
                done"#
            ),
        };
        let stat = self.directly(&script);
        !stat.is_empty() && !stat.contains(") Z ")
    }

    pub fn has(&self, file: &str) -> bool {
        !self.directly(&format!("[ ! -s {file} ] || echo yes")).is_empty()
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        if self.live.is_some() && !std::thread::panicking() {
            self.directly("rm -rf \"$PWD\"");
        }
    }
}
