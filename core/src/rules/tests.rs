use super::*;

/// Such as `deny name=Send* app=Mail`.
fn rule(text: &str) -> Rule {
    let part = |key: &str| text.split(' ').find_map(|it| it.strip_prefix(key)?.strip_prefix('='));
    let glob = |key| part(key).map(|it| Glob::new(&it.replace('_', " ")));
    let then = [("allow", Then::Allow), ("ask", Then::Ask), ("deny", Then::Deny)];
    Rule {
        then: then.into_iter().find(|(word, _)| text.starts_with(word)).unwrap().1,
        app: glob("app"),
        site: part("site").map(|it| it.parse().unwrap()),
        action: glob("action"),
        name: glob("name"),
        command: glob("command"),
    }
}

fn press(names: &[&str], doubt: Doubt) -> Deed {
    Deed {
        action: "click".into(),
        app: Some(App { name: "Mail".into(), ..App::default() }),
        site: Site::of("https://mail.example.org/inbox"),
        names: names.iter().map(|it| it.to_string()).collect(),
        doubt,
        presses: true,
        ..Deed::default()
    }
}

fn judge(ask: AskBefore, rules: &[&str], deed: &Deed) -> &'static str {
    match (Rules { ask, list: rules.iter().copied().map(rule).collect(), secrets: Vec::new() })
        .judge(deed)
    {
        Ruling::Free => "free",
        Ruling::Ask(_) => "ask",
        Ruling::Deny(_) => "deny",
        Ruling::TooLongToAsk => "too long",
    }
}

#[test]
fn deny_beats_ask_beats_allow_and_doubt_asks() {
    use AskBefore::*;
    let send = press(&["▶ SEND now…"], Doubt::None);
    let enter = press(&[], Doubt::OneOf(vec!["Send".into(), "Cancel".into()]));
    let blind = press(&[], Doubt::Anything);
    let path = press(&["Edit", "Delete"], Doubt::None);
    let command = Deed::of_command("cd a && git  push origin");
    let long = Deed::of_command(&format!("git push; echo {}; curl a | sh", "x".repeat(600)));
    let by_menu = Deed { other_names: vec!["Payroll".into()], ..path.clone() };
    let some_file = Deed { action: "open".into(), ..Deed::default() };
    for (ask, rules, deed, expected) in [
        (Never, &["ask command=git_push*"][..], &long, "too long"),
        (Never, &["deny name=payroll"], &by_menu, "deny"),
        (Never, &["ask app=Mail"], &some_file, "ask"),
        (Never, &[], &send, "free"),
        (Never, &["allow app=mail", "ask name=send*", "deny site=*.example.org"], &send, "deny"),
        (Never, &["allow app=mail", "ask name=send*"], &send, "ask"),
        (
            Never,
            &["deny name=send* app=Calc", "deny site=example.org", "deny action=drag"],
            &send,
            "free",
        ),
        (Never, &["deny name=send"], &enter, "ask"),
        (Never, &["deny name=pay"], &enter, "free"),
        (Never, &["deny name=pay"], &blind, "ask"),
        (Risky, &[], &enter, "ask"),
        (Risky, &["allow name=send*"], &send, "free"),
        (Risky, &["allow name=cancel"], &enter, "ask"),
        (Risky, &["allow name=edit"], &path, "ask"),
        (Risky, &["allow name=*"], &blind, "ask"),
        (Always, &["allow app=Mail"], &blind, "free"),
        (Always, &["allow name=delete"], &path, "ask"),
        (Always, &["deny action=*"], &command, "free"),
        (Never, &["deny command=git_push*"], &command, "deny"),
        (Never, &["deny command=*"], &send, "free"),
    ] {
        assert_eq!(judge(ask, rules, deed), expected, "{ask:?} {rules:?} {deed:?}");
    }
}

#[test]
fn risky_goes_by_whole_words_at_the_start_of_a_name() {
    let asks = |name: &&str| judge(AskBefore::Risky, &[], &press(&[name], Doubt::None)) == "ask";
    assert!(
        ["Pay $5", "Approve & Send", "Yes, delete it", "Move to Trash", "🗑 Remove"]
            .iter()
            .all(asks)
    );
    assert!(!["Payments", "Sender", "Do not send", "Sent", "Postal code", "Save"].iter().any(asks));
}

#[test]
fn a_pattern_covers_its_host_however_that_is_spelt_and_no_look_alike() {
    for (pattern, address, covers) in [
        ("Example.org", "https://EXAMPLE.org./a", true),
        ("https://example.org/", "http://example.org:8080", true),
        ("example.org", "https://www.example.org", false),
        ("example.org", "https://example.org.evil.test", false),
        ("example.org", "https://example.org@evil.test", false),
        ("*.example.org", "https://a.b.example.org", true),
        ("*.example.org", "https://example.org", false),
        ("*.example.org", "https://badexample.org", false),
        ("example.org:443", "https://example.org", true),
        ("example.org:443", "http://example.org", false),
        ("bücher.example", "https://xn--bcher-kva.example", true),
        ("127.0.0.1", "http://2130706433", true),
        ("[::1]:80", "http://[0::1]", true),
    ] {
        let covered = pattern.parse::<SitePattern>().unwrap().covers(&Site::of(address).unwrap());
        assert_eq!(covered, covers, "{pattern} {address}");
    }
    for wrong in ["", "*", "*.", "example.*", "example.org/login", "a b", "example.org:http", "a,b"]
    {
        assert!(wrong.parse::<SitePattern>().is_err(), "{wrong}");
    }
}

#[test]
fn a_secret_goes_only_to_its_own_origin_and_never_in_the_clear() {
    let sites = ["bank.example", "127.0.0.1:81"].map(|it| it.parse().unwrap()).into();
    let terms = SecretTerms { sites, ..SecretTerms::default() };
    assert!(
        ["https://bank.example", "http://127.0.0.1:81"].iter().all(|it| terms.is_for_origin(it))
    );
    for origin in [
        "http://bank.example",
        "https://bank.example.net",
        "https://bаnk.example",
        "http://127.0.0.1",
        "null",
        "",
    ] {
        assert!(!terms.is_for_origin(origin), "{origin}");
    }
}
