//! Names, links and replacements that are not what they look like.

use super::site::{Mode, Site};
use serde_json::json;

const INVALID: &str = "INVALID_ARGUMENT";

in_modes! {
    none: None, sandbox: Sandbox;
    [a_name_that_only_looks_right_is_spelt_out, a_text_that_only_looks_right_is_shown]
}

fn a_name_that_only_looks_right_is_spelt_out(site: &mut Site) {
    site.directly("mkdir Cafe\u{301}; echo a > 'Cafe\u{301}/Shot 9\u{202f}PM.txt'; echo b > Notes.TXT; echo c > 'it’s '");
    for (path, words) in [
        ("Café/x", r#""Cafe\u0301""#),
        ("Cafe\u{301}/Shot 9 PM.txt", r#""Shot 9\u202fPM.txt""#),
        ("notes.txt", r#""Notes.TXT""#),
        ("it's", r#""it\u2019s ""#),
        ("file:///Notes.TXT", "it is an address"),
        ("$HOME/Notes.TXT", "not expanded"),
        ("\"Notes.TXT\"", "quotes"),
        ("Notes.TXT\n", "line break"),
        ("~ann/Notes.TXT", "only ~/"),
        ("Cafe\u{301}\\x", "backslash"),
    ] {
        site.fails("read_file", json!({"path": path}), INVALID, words);
        if path != "notes.txt" {
            site.fails("create_file", json!({"path": path, "content": ""}), INVALID, words);
        }
    }
    assert_eq!(site.directly("ls | wc -l"), "3\n");
    for path in ["./$HOME/a", "-rf", "a b[1]*.txt", "$5 off.txt", "~$lock"] {
        site.ok("create_file", json!({"path": path, "content": "made"}));
        assert_eq!(site.directly(&format!("cat -- '{path}'")), "made");
    }
}

fn a_text_that_only_looks_right_is_shown(site: &mut Site) {
    site.directly("printf 'one\\n\\tsay “hi” \\nthree\\n' > a");
    let edit = |old: &str, new: &str| json!({"path": "a", "old_text": old, "new_text": new});
    site.fails("edit_file", edit("    say \"hi\"\nthree", "x"), INVALID, "line 2");
    site.fails("edit_file", edit("one", "one"), INVALID, "the same");
    site.ok("edit_file", edit("one", r"$0 \1 &"));
    assert_eq!(site.directly("head -1 a"), "$0 \\1 &\n");
}

#[test]
fn what_a_write_does_to_links_and_line_ends_is_right_or_said() {
    let mut site = Site::open(Mode::None);
    site.directly(
        r"echo a > real; ln -s real soft; ln real hard; ln -s gone dangling; ln -s loop loop
          printf '\xef\xbb\xbfa\r\n' > windows; echo a > $'caf\xe9'",
    );
    let mut write = |path: &str| site.ok("write_file", json!({"path": path, "content": "b\n"}));
    assert!(write("soft").contains("hard links") && !write("soft").contains("hard links"));
    assert!(write("windows").ends_with("now end in LF. Its byte order mark is gone."));
    assert_eq!(site.directly("readlink soft; cat real hard"), "real\nb\na\n");
    for (path, words) in [
        ("dangling", "a link to gone"),
        ("loop", "a loop"),
        ("caf\u{fffd}", "not UTF-8"),
        (&"n".repeat(300), "too long"),
    ] {
        site.fails("read_file", json!({"path": path}), INVALID, words);
    }
}
