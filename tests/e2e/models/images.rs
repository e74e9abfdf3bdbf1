//! Screenshots on their way to each provider, which rejects any that it would have to resize.

use agent_rigs::agent::{Agent, Tui};
use agent_rigs::desktop::{Desktop, MAGENTA, Screenshot};
use agent_rigs::provider::{Api, Provider, Reply, Request};
use serde_json::json;

fn observe() -> Reply {
    Reply::call("computer", json!({"action": "observe"}))
}

fn switched_on(provider: &Provider, desktop: &Desktop) -> (Agent, Tui) {
    let agent = provider.attach(crate::agent()).envs(desktop.env());
    let mut tui = agent.tui(&[]);
    tui.computer_on("");
    (agent, tui)
}

fn take_turn(tui: &mut Tui, answer: &str) {
    tui.say("look");
    tui.wait_for(answer);
    tui.wait_idle();
}

#[test]
fn thirty_screenshots_are_all_accepted_and_the_newest_is_always_there() {
    let desktop = Desktop::x11(640, 480);
    let _probe = desktop.probe(&[]);
    for api in Api::ALL {
        let provider = Provider::start(api);
        provider.always(
            |request| if request.number <= 30 { observe() } else { Reply::text("Seen all.") },
        );
        let (_agent, mut tui) = switched_on(&provider, &desktop);
        take_turn(&mut tui, "Seen all.");

        let requests = provider.requests();
        assert_eq!(requests[30].results.len(), 30);
        assert!(requests[1..].iter().all(|request| request.last_result().image.is_some()));
        let newest = requests[30].last_result().image.as_ref().unwrap();
        assert!(Screenshot::from_png(&newest.png()).find(MAGENTA).is_some());
        let rewrites =
            requests.windows(2).filter(|pair| !pair[1].results.starts_with(&pair[0].results));
        assert_eq!(rewrites.count(), 2);
    }
}

#[test]
fn a_4k_screen_of_noise_is_shrunk_first_and_a_refusal_does_not_end_the_session() {
    let desktop = Desktop::x11(3840, 2160);
    let script = desktop.home().join("noise.py");
    std::fs::write(&script, include_str!("noise.py")).unwrap();
    let noise = desktop.spawn("/usr/bin/python3", &[script.to_str().unwrap()]);
    agent_rigs::wait::wait_until("the noise", || noise.stdout().contains("drawn"));

    let provider = Provider::start(Api::Anthropic);
    let refuse = |_: &Request| Reply::error(400, "image exceeds 1 MB maximum");
    provider
        .script([observe()])
        .then(refuse)
        .script([Reply::text("No picture."), Reply::text("Next turn.")]);
    let (_agent, mut tui) = switched_on(&provider, &desktop);
    take_turn(&mut tui, "No picture.");
    take_turn(&mut tui, "Next turn.");

    let requests = provider.requests();
    let image = requests[1].images()[0];
    assert_eq!((image.width, image.height), (1456, 819));
    assert!(image.png().len() > 1 << 20, "the screen was not noise");
    assert!(requests[2].images().is_empty() && requests[2].contains("image is left out"));
}

#[test]
fn a_model_with_no_vision_is_not_asked_again_with_the_image() {
    let desktop = Desktop::x11(640, 480);
    let provider = Provider::start(Api::Chat);
    provider.script([observe()]).always(|request| match request.images().len() {
        0 => Reply::text("I cannot see."),
        _ => Reply::error(
            500,
            "image input is not supported - hint: you may need to provide the mmproj",
        ),
    });
    let (_agent, mut tui) = switched_on(&provider, &desktop);
    take_turn(&mut tui, "I cannot see.");
    assert_eq!(provider.requests().len(), 3);
}
