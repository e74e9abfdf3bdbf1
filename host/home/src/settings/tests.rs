use super::read::Source;
use super::*;
use crate::Home;
use std::fs;

const SAMPLE: &str = r#"# mine
[model]
provider = "openai-chat"   # local
base_url = "http://127.0.0.1:11434/v1/"

[computer]
# ask first
enabled = true
timeout_seconds = 5

[profiles.dev.shell]
mode = "sandbox"
"#;

fn parse(text: &str, profile: Option<&str>) -> Result<Settings, SettingsError> {
    Source { path: "config.toml".into(), text: text.into() }.settings(profile)
}

fn home_with(text: &str) -> (tempfile::TempDir, Home) {
    let folder = tempfile::tempdir().unwrap();
    let home = Home::at(folder.path());
    fs::write(home.config(), text).unwrap();
    (folder, home)
}

fn after_set(text: &str, key: &str, value: &str) -> String {
    let (_folder, home) = home_with(text);
    set(&home, key, value).unwrap();
    fs::read_to_string(home.config()).unwrap()
}

#[test]
fn a_profile_overrides_only_what_it_names() {
    let (base, dev) = (parse(SAMPLE, None).unwrap(), parse(SAMPLE, Some("dev")).unwrap());
    assert_eq!((base.shell.mode, dev.shell.mode), (ShellMode::None, ShellMode::Sandbox));
    assert_eq!(dev.model.base_url.as_deref(), Some("http://127.0.0.1:11434/v1"));
    assert_eq!(dev.computer.timeout, Duration::from_secs(5));
    let missing = parse(SAMPLE, Some("prod")).unwrap_err().to_string();
    assert_eq!(missing, "there is no profile \"prod\". Choose one of: dev");
}

#[test]
fn a_profile_cannot_undo_enabled_false() {
    let text = "[profiles.a.computer]\nenabled = true\n[computer]\nenabled = false";
    assert_eq!(parse(text, Some("a")).unwrap().computer.enabled, Some(false));
}

#[test]
fn a_fault_is_named_with_its_line() {
    for (text, expected) in [
        ("\n[computer]\nenabeld = true", "line 3: unknown key `computer.enabeld`"),
        ("[computer]\n\nenabled = \"true\"", "line 3: `computer.enabled` must be true or false"),
        ("\u{feff}\r\n[Computer]\r\nenabled = true", "line 2: unknown key `Computer`"),
        ("\ncomputer_enabled = true", "line 2: unknown key `computer_enabled`"),
        ("\nmodel = \"x\"", "line 2: `model` must be a table"),
        ("\n[[shell]]", "line 2: `shell` must be a table"),
        ("\n[shell.mode]", "line 2: `shell.mode` must be one of"),
        ("\ncomputer.timeout_seconds = 0", "line 2: `computer.timeout_seconds` must be a whole"),
        (
            "\nshell = { endpoint = \"localhost:80\" }",
            "line 2: `shell.endpoint` must be an address",
        ),
        ("[shell]\nendpoint = 'http://:::'", "line 2: `shell.endpoint` must be an address"),
        ("[shell]\nworkspace = \"C:\\temp\"", "line 2: `shell.workspace` must be one line"),
        ("[profiles.unused.shell]\nmode = 1", "line 2: `shell.mode` must be one of"),
        ("[model]\nname\u{a0}= 'a'", "line 2: this is not TOML (type a plain blank or quote in"),
        ("[model]\nname = “a”", "U+201C"),
        ("[model]\n\nname = oops", "line 3: this is not TOML"),
    ] {
        let error = parse(text, None).unwrap_err().to_string();
        assert!(error.contains(expected), "{text:?} gave {error}");
    }
}

#[test]
fn a_pasted_secret_is_refused_and_not_repeated() {
    for line in [
        "api_key_env = \"sk-hush\"",
        "api_key_env = \"gsk_hush0123456789abcdefghijKLMN\"",
        "api_key = \"sk-hush\"",
        "base_url = \"http://a:hush@b\"",
    ] {
        let error = parse(&format!("[model]\n{line}"), None).unwrap_err().to_string();
        assert!(!error.contains("hush"), "{error}");
    }
}

#[test]
fn bom_crlf_and_the_case_of_words_change_nothing() {
    let saved = format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n").replace("sandbox", "Sandbox"));
    assert_eq!(parse(&saved, Some("dev")).unwrap(), parse(SAMPLE, Some("dev")).unwrap());
}

#[test]
fn set_changes_the_value_and_nothing_else() {
    let windows = format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n"));
    for text in [SAMPLE, &windows] {
        assert_eq!(
            after_set(text, "model.provider", "OpenAI"),
            text.replace("openai-chat", "openai")
        );
        assert_eq!(after_set(text, "computer_enabled", "False"), text.replace("true", "false"));
    }
    assert_eq!(after_set("# note", "model_name", "7"), "# note\n[model]\nname = \"7\"\n");
    assert_eq!(
        after_set("", "profiles_my_box.computer.timeout_seconds", "7"),
        "[profiles.my_box.computer]\ntimeout_seconds = 7\n"
    );
}

#[test]
fn set_works_in_every_way_of_writing_a_table() {
    for text in ["shell.mode = 'local'", "shell = { mode = 'local' }", "profiles = { a = {} }"] {
        for key in ["shell.token_env", "profiles.a.shell.token_env"] {
            let settings = parse(
                &after_set(&after_set(text, key, "T"), "profiles.a.model.name", "m"),
                Some("a"),
            );
            assert_eq!(settings.unwrap().shell.token_env.as_deref(), Some("T"), "{text} {key}");
        }
    }
}

#[test]
fn a_bad_key_or_value_leaves_the_file_alone() {
    let (_folder, home) = home_with(SAMPLE);
    for (key, value) in
        [("computer.enabled", "maybe"), ("shell.mode", "1"), ("shell", "x"), ("a..b", "")]
    {
        assert!(matches!(set(&home, key, value), Err(SettingsError::Argument(_))), "{key}");
    }
    assert!(matches!(unset(&home, "shell.nothing"), Err(SettingsError::Argument(_))));
    assert_eq!(fs::read_to_string(home.config()).unwrap(), SAMPLE);
}

#[test]
fn set_and_unset_mend_a_file() {
    let (_folder, home) = home_with("[computer]\nenabled = 'yes'\ntypo = 1\n");
    set(&home, "computer.enabled", "true").unwrap();
    unset(&home, "computer.typo").unwrap();
    assert_eq!(get(&home, "computer_enabled").unwrap().as_deref(), Some("true"));
    assert_eq!(get(&home, "shell.mode").unwrap().as_deref(), Some("none"));
    assert_eq!(get(&home, "model.name").unwrap(), None);
}

#[test]
fn writers_at_the_same_time_lose_nothing() {
    let (_folder, home) = home_with("");
    std::thread::scope(|scope| {
        for n in 0..8 {
            let home = &home;
            scope.spawn(move || set(home, &format!("profiles.p{n}.shell.mode"), "local").unwrap());
        }
    });
    assert_eq!(Settings::load(&home, None).unwrap().profiles.len(), 8);
}

#[cfg(unix)]
#[test]
fn a_linked_file_stays_linked() {
    let (folder, home) = home_with(SAMPLE);
    let kept = folder.path().join("dotfiles.toml");
    fs::rename(home.config(), &kept).unwrap();
    std::os::unix::fs::symlink(&kept, home.config()).unwrap();
    set(&home, "shell.mode", "local").unwrap();
    assert!(fs::read_to_string(kept).unwrap().contains("mode = \"local\""));
}

#[test]
fn a_file_past_the_limits_is_refused() {
    let (_folder, home) = home_with(&"#".repeat(2 << 20));
    assert!(Settings::load(&home, None).unwrap_err().to_string().contains("1 MiB"));
    assert!(parse(&format!("a = {}", "[".repeat(100_000)), None).is_err());

    let full: String = (0..100).map(|number| format!("[profiles.p{number}]\n")).collect();
    let (_folder, home) = home_with(&full);
    assert!(set(&home, "profiles.more.shell.mode", "local").is_err());
    set(&home, "profiles.p7.shell.mode", "local").unwrap();
    assert_eq!(Settings::load(&home, None).unwrap().profiles.len(), 100);
}

/// `FUZZ_SECONDS` makes it longer.
#[test]
fn fuzzed_files_load_or_name_a_line_and_survive_set() {
    let pieces = [
        "[",
        "]",
        "{",
        "}",
        "=",
        ".",
        ",",
        "\"",
        "'",
        "#",
        "\n",
        "\r\n",
        "\u{feff}",
        "é",
        "\\",
        "true",
        "-1",
        "profiles",
        "shell",
        "mode",
        "[shell]\n",
        "computer.unattended = true\n",
        "shell = {}\n",
    ];
    let (_folder, home) = home_with("");
    let seconds = std::env::var("FUZZ_SECONDS").map_or(0, |seconds| seconds.parse().unwrap());
    let start = std::time::Instant::now();
    for seed in (0..).take_while(|seed| *seed < 2000 || start.elapsed().as_secs() < seconds) {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut chars: Vec<char> = SAMPLE.chars().collect();
        for _ in 0..random.usize(1..4) {
            let start = random.usize(..=chars.len());
            let end = (start + random.usize(..2) * random.usize(..40)).min(chars.len());
            chars.splice(start..end, pieces[random.usize(..pieces.len())].chars());
        }
        let text: String = chars.into_iter().collect();
        match parse(&text, None) {
            Ok(mut expected) => {
                fs::write(home.config(), &text).unwrap();
                set(&home, "shell.mode", "local").unwrap();
                expected.shell.mode = ShellMode::Local;
                assert_eq!(Settings::load(&home, None).ok(), Some(expected), "seed {seed}: {text}");
            }
            Err(SettingsError::Invalid { line, .. }) => {
                assert!(line <= text.split('\n').count(), "seed {seed}");
            }
            Err(other) => panic!("seed {seed}: {other}"),
        }
    }
}

#[test]
fn the_keys_and_tokens_of_every_profile_are_secret_in_each() {
    let text = "model.api_key_env = 'TOP'\nprofiles.a.model.api_key_env = 'KEY'\n\
                profiles.b.shell.token_env = 'TOKEN'";
    for profile in [None, Some("a"), Some("b")] {
        let secrets = parse(text, profile).unwrap().secret_variables();
        for name in ["TOP", "KEY", "TOKEN", "ANTHROPIC_API_KEY", "OPENAI_API_KEY"] {
            assert!(secrets.contains(&name.into()), "{name} under {profile:?}");
        }
    }
}

#[test]
fn a_rule_or_a_secret_that_could_not_work_is_an_error_with_its_line() {
    for (text, line, cause) in [
        ("[rules]\nthen = 'ask'", 1, "double brackets"),
        ("[[rule]]\nthen = 'ask'", 1, "unknown key `rule`"),
        ("[[rules]]\nthen = 'ask'\nName = 'a'", 3, "unknown key `Name`"),
        ("\n[[rules]]\nname = 'a'", 2, "needs `then`"),
        ("[[rules]]\nthen = 'block'\nname = 'a'", 2, "one of"),
        ("[[rules]]\nthen = 'deny'", 1, "names nothing"),
        ("[[rules]]\nthen = 'deny'\nname = ' '", 3, "some text"),
        ("[[rules]]\nthen = 'deny'\nname = ['a']", 3, "text in quotes"),
        ("[[rules]]\nthen = 'deny'\naction = 'observe'", 3, "one of open"),
        ("[[rules]]\nthen = 'deny'\nsite = 'a.example/pay'", 3, "no path"),
        ("[[rules]]\nthen = 'deny'\nsite = 'a.example'\napp = 'Firefox'", 1, "own browser"),
        ("[[rules]]\nthen = 'deny'\ncommand = 'rm*'\napp = 'a'", 1, "commands alone"),
        ("[[profiles.a.rules]]\nthen = 'allow'\nname = 'a'", 1, "only tighten"),
        ("[secrets.a]\nenv = 'A'", 1, "may go nowhere"),
        ("[secrets.a]\nsite = ['a.example']", 2, "unknown key `site`"),
        ("[secrets.a]\nvalue = 'hunter2'", 2, "unknown key `value`"),
        ("[secrets.a]\nsites = ['*']", 2, "a host such as"),
        ("[secrets.a]\napps = ['Browser']", 2, "goes by `sites`"),
        ("[secrets.a]\ncommand = 'pass show a'", 2, "a list of a program"),
        ("[secrets.a]\nenv = 'A'\ncommand = ['a']", 1, "either"),
        ("[profiles.a.secrets.b]\napps = ['a']", 1, "no secrets of its own"),
    ] {
        let error = parse(text, None).unwrap_err().to_string();
        assert!(
            error.contains(&format!("line {line}: ")) && error.contains(cause),
            "{text}: {error}"
        );
        assert!(!error.contains("hunter2"));
    }
}

#[test]
fn a_profile_adds_rules_and_cannot_ask_less() {
    let text = "[profiles.a]\ncomputer.ask = 'never'\nrules = [{then = 'Deny', app = 'a'}]
        [computer]\nask = 'risky'\n[[rules]]\nthen = 'ask'\nname = 'b'";
    let rules = parse(text, Some("a")).unwrap().rules;
    assert_eq!((rules.ask, rules.list.len()), (AskBefore::Risky, 2));
}
