//! Waiting for the UI. The driver has no events, so it is asked until two answers agree.

use crate::driver::Driver;
use crate::{desktop, reads};
use agent_plugin_kit::types::{Settle, Tree, Window};
use agent_plugin_kit::{Result, hash};
use std::thread::sleep;
use std::time::{Duration, Instant};

/// Watches the windows, and the tree of the front window of `watched`'s app. While that tree still
/// has the signature `before`, the app is given `first_ms` to react.
pub fn wait(
    driver: &Driver,
    watched: Option<&Window>,
    settle: Settle,
    before: Option<u64>,
) -> Result<()> {
    let ms = |ms: u32| Duration::from_millis(ms.into());
    let (start, mut previous) = (Instant::now(), None);
    loop {
        let asked = Instant::now();
        let now = look(driver, watched)?;
        let is_early = before.is_some() && now.1 == before && start.elapsed() < ms(settle.first_ms);
        if previous == Some(now) && !is_early {
            reads::mark_settled();
            return Ok(());
        }
        if start.elapsed() >= ms(settle.cap_ms) {
            return Ok(());
        }
        previous = Some(now);
        sleep(ms(settle.quiet_ms).saturating_sub(asked.elapsed()));
    }
}

fn look(driver: &Driver, watched: Option<&Window>) -> Result<(u64, Option<u64>)> {
    let windows = desktop::windows(driver)?;
    let front = watched.and_then(|watched| {
        windows.iter().find(|window| window.app.pid == watched.app.pid && !window.hidden)
    });
    let tree = front.map(|front| reads::read(driver, front)).transpose()?;
    Ok((hash(format!("{windows:?}")), tree.as_ref().map(signature)))
}

/// Leaves out the tokens, which differ on every read.
pub fn signature(tree: &Tree) -> u64 {
    let nodes = tree.nodes.iter().map(|node| (node.identity, &node.value, node.states.bits()));
    hash(nodes.collect::<Vec<_>>())
}
