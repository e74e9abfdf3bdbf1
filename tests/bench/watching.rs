//! The page of `/computer watch`, as a real browser draws it on the same two cores.

use crate::measure::{Goal, Samples, processor_time, rounds, verdict};
use crate::product::{Product, UNATTENDED};
use agent_rigs::site::{Site, browser_settings};
use agent_rigs::watcher::Watcher;
use serde_json::json;
use std::thread::sleep;
use std::time::Duration;

const SPAN: Duration = Duration::from_secs(5);
const RED: [u8; 3] = [255, 0, 0];
/// A press turns the upper part from red to blue, or back. A key sets a block moving.
const PAGE: &str = "<style>@keyframes move { to { translate: 600px 0 } } body { margin: 0 }</style>
<div id=block style='width: 300px; height: 200px; background: #0a0'></div>
<div style='height: 300px; background: red' onmousedown='style.background = style.background == `red` ? `blue` : `red`'></div>
<script>onkeydown = () => block.style.animation = 'move 1s linear infinite'</script>";

pub fn run() {
    println!(
        "| Place | Frames a second | From a click to its picture | Processor, idle | The same, unwatched |"
    );
    println!("|---|---|---|---|---|");
    let site = Site::serve(&[("/", PAGE)]);
    for place in ["browser", "private"] {
        let config = format!("{UNATTENDED}\ndesktop = {place:?}\n{}", browser_settings());
        let mut product = Product::start(crate::agent().config(config));
        product.call(json!({"action": "open", "url": site.url("/")})).ok();
        let mut watcher = Watcher::start(&mut product.tui);
        let at = watcher.find(RED);
        watcher.take_over();
        let clicks = clicks(&mut watcher, at);
        let idle = processor_use(&product);

        watcher.page.press("a");
        let frames = frame_rate(&mut watcher);
        drop(watcher);
        let unwatched = processor_use(&product);
        let (rate, lag) =
            (verdict(frames, Goal::AtLeast(20.0)), verdict(clicks.median(), Goal::AtMost(100.0)));
        println!("| {place} | {frames:.1}, {rate} | {clicks}, {lag} | {idle} | {unwatched} |");
    }
}

/// Timed in the page, from its `mousedown` until the canvas has the other colour.
fn clicks(watcher: &mut Watcher, (x, y): (f64, f64)) -> Samples {
    watcher.page.eval(&format!(
        "const redness = () => context.getImageData({x}, {y}, 1, 1).data[0] > 128;
        addEventListener('mousedown', async (event) => {{
            const before = redness();
            window.lag = new Promise(async (done) => {{
                do await new Promise(requestAnimationFrame); while (redness() == before);
                done(performance.now() - event.timeStamp);
            }});
        }}, true)"
    ));
    let mut click = || {
        sleep(Duration::from_millis(200));
        watcher.click((x, y));
        Duration::from_secs_f64(watcher.page.eval("lag").as_f64().unwrap() / 1000.0)
    };
    (0..rounds()).map(|_| click()).collect()
}

fn frame_rate(watcher: &mut Watcher) -> f64 {
    watcher.page.eval("let drawn = 0; const own = context.drawImage; context.drawImage = (...all) => (drawn++, own.apply(context, all))");
    sleep(Duration::from_secs(1));
    let counted = format!(
        "(async (from) => (await new Promise((done) => setTimeout(done, {})), drawn - from))(drawn)",
        SPAN.as_millis()
    );
    watcher.page.eval(&counted).as_f64().unwrap() / SPAN.as_secs_f64()
}

fn processor_use(product: &Product) -> String {
    sleep(Duration::from_secs(2));
    let before = processor_time(product.tui.pid());
    sleep(SPAN);
    format!("{:.1?} in {SPAN:?}", processor_time(product.tui.pid()).saturating_sub(before))
}
