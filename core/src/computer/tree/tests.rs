use crate::backend::Window;
use crate::computer::fixtures::{elements, tree};
use crate::computer::{Aim, Listing, Match, Memory, Selection, Sign};
use crate::facts::Facts;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn show(memory: &mut Memory, outline: &str, budget: usize) -> Lines {
    let elements = memory.read(&Window::default(), tree(outline));
    lines(memory.show(&Window::default(), &elements, false, budget))
}

/// A listing as the model reads it.
#[derive(Debug, Default, PartialEq)]
struct Lines {
    rows: Vec<String>,
    is_diff: bool,
    trimmed: usize,
}

fn lines(Listing { rows, is_diff, trimmed, .. }: Listing) -> Lines {
    let text = Facts { elements: rows, ..Facts::default() }.rows_text();
    Lines { rows: text.split('\n').skip(1).map(Into::into).collect(), is_diff, trimmed }
}

fn find(outline: &str, role: Option<&str>, name: &str) -> Result<String, String> {
    let aim =
        Aim::Match(Match { role: role.map(Into::into), name: name.into(), ..Match::default() });
    elements(outline).find(&aim).map(super::title).map_err(|error| error.message)
}

#[test]
fn a_tree_leaves_out_what_says_nothing() {
    let outline = "window:Notes\n group\n  label:Name\n  entry:Name=draft editable focused\n  \
        button:Save\n   label:Save\n scroll_bar=0\n list:Files\n  list_item:a\n label:Ready";
    assert_eq!(
        show(&mut Memory::default(), outline, 9999).rows,
        [
            "[4] entry \"Name\" = \"draft\" focused",
            "[5] button \"Save\"",
            "[8] list \"Files\"",
            " [9] list item \"a\"",
            "[10] label \"Ready\"",
        ]
    );
}

#[test]
fn later_trees_are_differences_and_indices_last() {
    let mut memory = Memory::default();
    let first = "window\n button:A\n checkbox:B\n button:C";
    show(&mut memory, first, 9999);
    let diff = show(&mut memory, "window\n button:D\n checkbox:B checked\n button:C", 9999);
    assert_eq!(
        diff.rows,
        ["+ [5] button \"D\"", "~ [3] checkbox \"B\" checked", "- [2] button \"A\""]
    );
    assert!(show(&mut memory, first, 9999).rows.contains(&"+ [2] button \"A\"".into()));
    assert_eq!(show(&mut memory, first, 9999), Lines { is_diff: true, ..Lines::default() });
    memory.forget_baselines();
    assert_eq!(show(&mut memory, first, 9999).rows.len(), 3);
}

#[test]
fn a_tables_row_is_one_line_and_a_sheets_cells_go_by_their_addresses() {
    let mut memory = Memory::default();
    let sheet =
        "window\n table more_below\n  cell:A1=Pears @0\n  cell:B1=4 @0 focused\n  cell:A2=B2 @9";
    assert_eq!(
        show(&mut memory, sheet, 9999).rows,
        ["[2] table more-below", " A1=\"Pears\" | B1=\"4\" focused", " A2=\"B2\""]
    );
    let later = "window\n table more_below\n  cell:B1=5 @0\n  cell:A3=x @20\n  cell:B3=y @20";
    assert_eq!(
        show(&mut memory, later, 9999).rows,
        ["~ B1=\"5\" (no longer focused)", "+ A3=\"x\" | B3=\"y\"", "- A1 | A2"]
    );
    let page = "window\n table\n  row\n   cell:Ann\n   cell #1\n   cell #2\n    button:Delete\n  \
        row #3\n   cell #4\n    table #5";
    assert_eq!(
        show(&mut Memory::default(), page, 9999).rows,
        [
            "[2] table",
            " [3] row | [4] \"Ann\" | [5] | [6] [7] button \"Delete\"",
            " [8] row",
            "  [9] cell",
            "   [10] table",
        ]
    );
}

#[test]
fn a_sentence_is_joined_and_found_whole_or_by_its_runs() {
    let page = "window\n label:See\n label:all joined\n link:this same_line\n label:now same_line";
    assert_eq!(
        show(&mut Memory::default(), page, 9999).rows,
        ["[2] label \"See all\" [4] link \"this\" [5] \"now\""]
    );
    assert_eq!(find(page, None, "see all").unwrap(), "label \"See\"");
    assert_eq!(find(page, None, "all").unwrap(), "label \"all\"");
    assert!(elements(page).shows(&Sign::Text("ee al".into())));
}

#[test]
fn toolbars_fold_before_any_content_is_trimmed() {
    let window =
        "window\n toolbar\n  button:New\n  button:Bold checked\n  entry=10 editable\n label:Words";
    assert_eq!(show(&mut Memory::default(), window, 999).rows.len(), 5);
    assert_eq!(
        show(&mut Memory::default(), window, 70).rows,
        ["[2] toolbar \"New\" \"Bold\" checked [5] entry = \"10\"", "[6] label \"Words\""]
    );
}

#[test]
fn a_redrawn_element_keeps_its_index_only_if_it_is_plainly_the_same() {
    let drawn = |names: &str, round: u32| -> String {
        let node = |(name, at): (&str, u32)| format!("\n button:{name} #{round}-{at}");
        format!("window{}", String::from_iter(names.split(' ').zip(0..).map(node)))
    };
    for (then, now, indices) in [
        ("Ann Drop Bob Drop", "Ann Drop Bob Drop", &[2, 3, 4, 5][..]),
        ("Saved Ann Drop", "Ann Drop", &[3, 4]),
        ("Ann Drop", "Ann Saved Drop", &[2, 4, 3]),
        ("Drop Ann Drop Bob", "Drop Bob", &[6, 5]),
        ("Ann Drop", "Bob Drop", &[4, 5]),
        ("Row Row", "Row Row", &[4, 5]),
    ] {
        let mut memory = Memory::default();
        memory.read(&Window::default(), tree(&drawn(then, 1)));
        let redrawn = memory.read(&Window::default(), tree(&drawn(now, 2)));
        assert_eq!(&redrawn.indices[1..], indices, "{then} to {now}");
    }
    let mut memory = Memory::default();
    memory.read(&Window::default(), tree("table\n row #1\n  cell:Ann #2\n  button:Drop #3"));
    let later = "table\n row #4\n  cell:Ann #5\n row #6\n  cell:Bob #7\n  button:Drop #8";
    assert_eq!(memory.read(&Window::default(), tree(later)).indices, [1, 2, 3, 5, 6, 7]);
}

#[test]
fn a_change_in_the_unshown_middle_of_a_long_value_is_a_change() {
    let mut memory = Memory::default();
    let text = |middle| format!("window\n text_area={0}{middle}{0} editable", "x".repeat(900));
    assert!(show(&mut memory, &text("a"), 800).rows[0].ends_with("(1801 characters)"));
    assert!(show(&mut memory, &text("b"), 800).rows[0].starts_with("~ [2]"));
}

#[test]
fn trimming_keeps_the_focus_its_ancestors_and_what_follows_a_long_list() {
    let buttons: String = (0..5000)
        .map(|n| format!("\n  button:B{n}{}", if n == 4000 { " focused" } else { "" }))
        .collect();
    let outline = format!("window\n list:All{buttons}\n button:OK");
    let mut memory = Memory::default();
    let Lines { rows, trimmed, .. } = show(&mut memory, &outline, 2000);
    assert!(rows.join("\n").len() <= 2000 && trimmed == 5002 - rows.len());
    assert_eq!(rows[0], "[2] list \"All\"");
    assert_eq!(
        rows[rows.len() - 2..],
        [" [4003] button \"B4000\" focused", "[5003] button \"OK\""]
    );
    assert_eq!(show(&mut memory, &outline, 2000).rows, [""; 0]);
    let found = elements(&outline).search(Some("button b4999"), 2000);
    assert_eq!(lines(found).rows, ["[5002] button \"B4999\" actions=click"]);
}

#[test]
fn a_match_is_a_whole_name_and_unique() {
    let form = "window:Save\n label:Name\n entry:Name: editable\n button:Save\n menu_item:Save_As…\n \
        button:Up #1\n button:Up #2\n text_area editable\n toggle_button:.";
    assert_eq!(find(form, None, "Save").unwrap(), "button \"Save\"");
    assert_eq!(find(form, None, "Name").unwrap(), "entry \"Name:\"");
    assert_eq!(find(form, Some("label"), "Name").unwrap(), "label \"Name\"");
    assert_eq!(find(form, Some("MenuItem"), "save as...").unwrap(), "menu item \"Save As…\"");
    assert_eq!(find(form, Some("text area"), "").unwrap(), "text area");
    assert_eq!(find(form, Some("button"), ".").unwrap(), "toggle button \".\"");
    assert!(find(form, Some("menu item"), "Save").unwrap_err().contains("the nearest are"));
    assert!(find(form, None, "Up").unwrap_err().ends_with("[6] button \"Up\", [7] button \"Up\""));
}

#[test]
fn text_is_selected_by_characters_and_only_where_it_is_unique() {
    let node = &tree("entry=é_cat,_你_cat_aaa").nodes[0];
    let range = |parts, selection| super::range(node, parts, selection).map_err(|it| it.message);
    assert_eq!(range(["你 ", "cat", ""], Selection::Text), Ok((9, 12)));
    assert_eq!(range(["", "cat", ","], Selection::CursorAfter), Ok((5, 5)));
    assert!(range(["", "cat", ""], Selection::Text).unwrap_err().contains("several times"));
    assert!(range(["", "aa", ""], Selection::Text).unwrap_err().contains("several times"));
    assert!(range(["", "dog", ""], Selection::Text).unwrap_err().contains("does not hold"));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        ..ProptestConfig::with_cases(200)
    })]

    #[test]
    fn no_tree_forges_a_row_or_passes_its_budget(
        nodes in prop::collection::vec(
            (0..40u64, 0..40u32, ["(\\[7\\] |[a\"\\\\\n\r\u{2028}\u{85}]){0,9}"; 3]),
            0..40,
        ),
        budget in 0..2000usize,
    ) {
        let mut tree = tree("");
        for (identity, parent, [role, name, value]) in nodes {
            let (parent, value, actions) = (Some(parent), Some(value), vec![name.clone()]);
            tree.nodes.push(crate::backend::Node {
                identity, parent, role, name, value, actions, ..Default::default()
            });
        }
        let mut memory = Memory::default();
        let elements = memory.read(&Window::default(), tree);
        let whole = memory.show(&Window::default(), &elements, true, budget);
        for Lines { rows, .. } in [whole, elements.search(None, budget)].map(lines) {
            prop_assert!(rows.join("\n").len() <= budget);
            for row in rows {
                prop_assert!(!row.contains(['\n', '\r', '\u{2028}', '\u{85}']), "{}", row);
                let bare = row.replace("\\\\", "").replace("\\\"", "");
                let outside: String = bare.split('"').step_by(2).collect();
                prop_assert_eq!(outside.matches('[').count(), 1, "{}", row);
            }
        }
    }
}
