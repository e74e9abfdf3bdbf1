//! A result's tree and image show the same moment, whenever the app changes.

use super::page::Page;
use super::sitting::Sitting;
use super::tasks::click;
use agent_rigs::desktop::Screenshot;
use agent_rigs::wait::wait_until;
use serde_json::json;

/// Each press says so at once, and changes the colour and its name later than the press before.
const LAMP: &str = "<!doctype html><meta charset=utf-8><title>Lamp</title>
<body bgcolor=red><button>Switch</button><p id=presses>0<p id=colour>Red
<script>
  onclick = () => setTimeout(() => {
    document.bgColor = colour.innerText = colour.innerText == 'Red' ? 'Blue' : 'Red';
    fetch('/sent?switched');
  }, 30 * presses.innerText++);
</script>";

#[test]
fn a_page_that_changes_while_it_is_looked_at_has_the_colour_that_its_tree_names() {
    let mut sitting = Sitting::begin();
    let page = Page::with(LAMP);
    let app = page.open(&sitting.desktop, &["--force-renderer-accessibility"]);
    sitting.await_window(&app, "Lamp");
    let mut colour = "Red";
    for _ in 0..14 {
        wait_until(colour, || sitting.observe(&app).text.contains(&format!("\"{colour}\"")));
        let mut press = click("button", "Switch");
        (press["observe"], press["strategy"]) = (json!("both"), json!("event"));
        let result = sitting.act(press);
        let next = if colour == "Red" { "Blue" } else { "Red" };
        let told = if result.ok().contains(&format!("\"{next}\"")) { next } else { colour };
        let image = Screenshot::from_png(&result.image.as_ref().unwrap().png());
        let [red, _, blue] = image.at(image.width / 2, image.height - 40);
        assert_eq!(if red > blue { "Red" } else { "Blue" }, told, "{}", result.text);
        page.sent();
        colour = next;
    }
}
