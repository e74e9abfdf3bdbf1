//! The seven file tools, which behave the same in each mode.

use super::site::{Mode, Site, live_sandbox};
use agent_rigs::aio::{MakersClient, Sandbox};
use serde_json::json;

const BAD: &str = "INVALID_ARGUMENT";

in_modes! {
    none: None, local: Local, confined: Confined, sandbox: Sandbox;
    [
        files_are_created_written_and_read,
        an_edit_is_exact_and_keeps_line_ends,
        files_are_listed_found_and_searched,
        a_long_file_comes_in_pages,
        bad_input_gets_a_short_clear_error,
    ]
}

fn files_are_created_written_and_read(site: &mut Site) {
    let (path, content) = ("a/b c/é $x's.txt", "Größe 你好\r\n\t'\"\\ $(x)");
    site.ok("create_file", json!({"path": path, "content": content}));
    assert_eq!(site.directly("cat a/*/*"), content);
    assert_eq!(site.ok("read_file", json!({"path": path})), content);
    site.fails("create_file", json!({"path": path, "content": "new"}), BAD, "exists already");
    assert_eq!(site.directly("cat a/*/*"), content);

    site.directly("echo old > run.sh; chmod 750 run.sh; ln -s run.sh link");
    let link = format!("{}/a/../link", site.workspace);
    site.ok("write_file", json!({"path": link, "content": "new"}));
    assert_eq!(site.directly("stat -c %a run.sh; readlink link; cat run.sh"), "750\nrun.sh\nnew");

    site.fails(
        "write_file",
        json!({"path": "no/f", "content": ""}),
        BAD,
        "directory does not exist",
    );
    site.ok("write_file", json!({"path": "empty", "content": ""}));
    assert_eq!(site.ok("read_file", json!({"path": "empty"})), "[The file is empty.]");
    assert_eq!(site.directly("ls -A"), "a\nempty\nlink\nrun.sh\n");
}

fn an_edit_is_exact_and_keeps_line_ends(site: &mut Site) {
    site.directly(r"printf '\xef\xbb\xbfone\r\ntwo.\r\none\r\ntwo.\r\ntwo!' > f");
    let edit = |old, new| json!({"path": "f", "old_text": old, "new_text": new});
    let expected = "\u{feff}1\r\n$0\r\n1\r\n$0\r\ntwo!";

    assert_eq!(site.ok("edit_file", edit("one\ntwo.", "1\n$0")), "Replaced 2 occurrences in f.");
    assert_eq!(site.directly("cat f"), expected);
    site.fails("edit_file", edit("TWO", "x"), BAD, "is not in it");
    site.fails("edit_file", edit("", "x"), BAD, "is empty");
    assert_eq!(site.directly("cat f"), expected);

    let found = site.ok("search_in_file", json!({"path": "f", "pattern": "^1$"}));
    assert_eq!(found, "2 matching lines\n1: 1\n3: 1");
}

fn files_are_listed_found_and_searched(site: &mut Site) {
    site.directly(
        "mkdir -p src/deep .hidden; touch src/a.c src/deep/b.h src/deep/c.rs .hidden/d.c
         printf 'int a;\\n\\nINT b; int c;\\n' > top.c; chmod 640 top.c",
    );
    let listing = site.ok("list_directory", json!({}));
    let rows: Vec<Vec<_>> = listing.lines().map(|row| row.split_whitespace().collect()).collect();
    assert_eq!(rows[0], ["total=3", "directories=2", "files=1"]);
    assert_eq!((rows[2][0], rows[2].last()), ("dir", Some(&"src")));
    assert_eq!((rows[3][0], rows[3][2], rows[3].last()), ("file", "22", Some(&"top.c")));
    assert!(rows[3][1].contains("640") || rows[3][1].contains("rw-r-----"), "{listing}");
    assert!(rows[3][3].starts_with(|c: char| c.is_ascii_digit()), "{listing}");

    for (pattern, path, expected) in [
        ("*.c", ".", "1 file\ntop.c"),
        ("**/*.{c,h}", ".", "4 files\n.hidden/d.c\nsrc/a.c\nsrc/deep/b.h\ntop.c"),
        ("deep/[a-b].?", "src", "1 file\nsrc/deep/b.h"),
        ("src/**", ".", "3 files\nsrc/a.c\nsrc/deep/b.h\nsrc/deep/c.rs"),
        ("**/*.py", ".", "0 files"),
    ] {
        assert_eq!(site.ok("find_files", json!({"pattern": pattern, "path": path})), expected);
    }
    let found = site.ok("search_in_file", json!({"path": "top.c", "pattern": r"int \w"}));
    assert_eq!(found, "2 matching lines\n1: int a;\n3: INT b; int c;");
}

fn a_long_file_comes_in_pages(site: &mut Site) {
    let whole = site.directly("seq -f 'línea %g' 6000 | tee long");
    let (mut read, mut offset, mut pages) = (String::new(), 0, 1);
    loop {
        let page = site.ok("read_file", json!({"path": "long", "offset": offset}));
        assert!(page.len() < 33_000);
        let Some((text, note)) = page.split_once("[The file goes on") else {
            read += &page;
            break;
        };
        read += text;
        offset = note.trim_matches(|c: char| !c.is_ascii_digit()).parse().unwrap();
        pages += 1;
    }
    assert_eq!((pages, read.trim_end()), (3, whole.trim_end()));
    site.fails("read_file", json!({"path": "long", "offset": 1_000_000}), BAD, "ends before");

    let found = site.ok("search_in_file", json!({"path": "long", "pattern": "a"}));
    assert!(found.starts_with("6000 matching lines") && found.contains("more are left out"));
    assert!(found.len() < 33_000);
}

fn bad_input_gets_a_short_clear_error(site: &mut Site) {
    site.directly(
        r"mkdir dir; printf '\x89PNG\0\0' > binary; printf 'caf\xe9' > latin
          seq 20000 > huge; truncate -s 1G huge",
    );
    let edit = |path| json!({"path": path, "old_text": "c", "new_text": "d"});
    let search = |path, pattern| json!({"path": path, "pattern": pattern});
    for (tool, arguments, words) in [
        ("read_file", json!({"path": "missing"}), "missing: it does not exist"),
        ("read_file", json!({"path": "no/such"}), "does not exist"),
        ("read_file", json!({"path": "dir"}), "it is a directory"),
        ("read_file", json!({"path": "binary"}), "binary"),
        ("read_file", json!({}), "`path` is missing"),
        ("write_file", json!({"path": "dir", "content": ""}), "it is a directory"),
        ("create_file", json!({"path": "latin/f", "content": ""}), "where a directory should be"),
        ("edit_file", edit("binary"), "binary"),
        ("edit_file", edit("latin"), "not UTF-8"),
        ("edit_file", edit("huge"), "over 16 MiB"),
        ("search_in_file", search("huge", "a"), "over 16 MiB"),
        ("search_in_file", search("latin", "(a"), "unclosed group"),
        ("search_in_file", search("latin", "(a{999}){999}{99}"), "size limit"),
        ("find_files", json!({"pattern": "[a"}), "not a valid glob"),
        ("find_files", json!({"pattern": "*", "path": "missing"}), "does not exist"),
        ("list_directory", json!({"path": "missing"}), "does not exist"),
        ("list_directory", json!({"path": "latin"}), "where a directory should be"),
    ] {
        site.fails(tool, arguments, BAD, words);
    }
    let first = site.ok("read_file", json!({"path": "huge"}));
    assert!(first.starts_with("1\n2\n") && first.contains("offset=") && first.len() < 33_000);
}

#[test]
fn the_makers_client_agrees_with_the_sandbox() {
    let stand_in = Sandbox::start();
    stand_in.require_token("t0ken");
    let own = MakersClient { endpoint: stand_in.endpoint().into(), token: Some("t0ken".into()) };
    let client = live_sandbox().unwrap_or(own);
    let folder = client.bash("mktemp -d -p \"$HOME\"");
    assert_eq!(client.tour(folder.trim()), "toured\n");
    client.bash(&format!("rm -r {folder}"));

    // This is how the suite reaches a live sandbox.
    an_edit_is_exact_and_keeps_line_ends(&mut Site::live(client));
}
