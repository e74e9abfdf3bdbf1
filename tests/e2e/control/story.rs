//! All of it in one session, driven by an MCP client.

use super::*;
use crate::sharing::mcp_client::Mcp;
use crate::sharing::wait_for_sharing;
use agent_rigs::desktop::MAGENTA;
use agent_rigs::site::Site;
use agent_rigs::watcher::Watcher;

const SIGN_IN: &str =
    "<title>Bank</title><form onsubmit='did(word.value); location = `/code`; return false'>
<label>Password <input id=word type=password></label><button>Sign in</button></form>";
const CODE: &str =
    "<title>Bank</title><input aria-label=Code style='background: #f0f; height: 50px'
oninput='if (value == `4711`) location = `/bills`'>";
const BILLS: &str = "<title>Bills</title><button onclick='did(`rent`)'>Pay rent</button>
<button onclick='did(`prince`)'>Pay a stranger</button><script>did('bills')</script>";

struct Client {
    mcp: Mcp,
    frame: Option<String>,
}

impl Client {
    fn begin(&mut self, mut arguments: Value) -> u64 {
        arguments["frame_id"] = self.frame.clone().into();
        self.mcp.send_call(arguments)
    }

    fn result(&mut self, id: u64) -> String {
        let response = self.mcp.response(id);
        assert!(!response.to_string().contains(CORE));
        let text = response["result"]["content"][0]["text"].as_str().unwrap();
        let frame = text.split_whitespace().find_map(|word| word.strip_prefix("frame_id="));
        self.frame = frame.map(String::from).or(self.frame.take());
        text.into()
    }

    fn call(&mut self, arguments: Value) -> String {
        let id = self.begin(arguments);
        self.result(id)
    }
}

#[test]
fn a_client_signs_in_hands_over_pays_once_and_is_kept_to_its_site() {
    let (bank, other) =
        (Site::serve(&[("/", SIGN_IN), ("/code", CODE), ("/bills", BILLS)]), Site::serve(&[]));
    let config = format!("[secrets.bank]\nenv = 'BANK'\nsites = ['{}']", bank.host());
    let agent = agent().config(config);
    let mut tui = agent.clone().env("BANK", SECRET).tui(&[]);
    tui.computer_on(&format!("browser --ask --site {}", bank.host()));
    tui.say("/computer share");
    tui.confirm();
    wait_for_sharing(&agent, &tui);
    let mut client = Client { mcp: Mcp::start(&agent, "coder"), frame: None };

    assert_has(&client.call(json!({"action": "open", "url": bank.url("/")})), "`secret`: \"bank\"");
    let signing = client
        .begin(json!({"action": "batch", "steps": [enter("Password", "bank"), click("Sign in")]}));
    tui.confirm();
    assert_has(&client.result(signing), "Code");
    assert_eq!(bank.deeds(), [SECRET]);

    let handover =
        client.begin(json!({"action": "handover", "reason": "Enter the code from your phone"}));
    let mut watcher = Watcher::at_the_address_in(&tui);
    watcher.page.wait_for_text("#handover", "from your phone");
    watcher.take_over();
    let field = watcher.find(MAGENTA);
    watcher.click(field);
    watcher.page.press("4711");
    bank.wait_for_deed("bills");
    watcher.give_back();
    assert_has(&client.result(handover), "Pay rent");

    let paying = client.begin(click("Pay rent"));
    tui.confirm();
    client.result(paying);
    let paying = client.begin(click("Pay a stranger"));
    tui.cancel();
    assert_has(&client.result(paying), "the person declined");
    // A client that gives up has sent nothing, and access stays on.
    let paying = client.begin(click("Pay a stranger"));
    tui.wait_for_prompt();
    client.mcp.write(json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": paying}}));
    tui.wait_gone("Allow this action?");
    assert_has(&client.call(navigate(&other.url("/"))), "is blocked");
    assert_eq!(bank.deeds(), ["bills", "rent"]);

    let replay = agent.run(&["replay"]).ok().split_whitespace().collect::<Vec<_>>().join(" ");
    println!("{}", agent.run(&["replay"]).ok());
    let mut rest = replay.as_str();
    for part in [
        "only 127.0.0.1",
        "approved",
        "secret",
        "bank",
        "from your phone",
        "taken over",
        "given back",
        "approved",
        "Pay rent",
        "declined",
        "Pay a stranger",
        "is blocked",
    ] {
        rest = &rest[rest.find(part).unwrap_or_else(|| panic!("no {part:?} in {rest}"))..];
    }
    assert_kept(&agent, &tui);
}
