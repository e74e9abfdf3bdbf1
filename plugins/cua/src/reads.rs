//! Reading a window, and the latest read: the only one whose tokens the driver still takes.

use crate::desktop::aimed_at;
use crate::driver::Driver;
use crate::tree;
use agent_plugin_kit::Result;
use agent_plugin_kit::types::{ErrorCode, Node, Tree, Window};
use std::cell::RefCell;
use std::time::{Duration, Instant};

const MAX_ELEMENTS: u32 = 5000;
const WALK_MS: u32 = 4000;
const SLOW_WALK_MS: u32 = 12_000;
/// Well within the five idle minutes after which the driver drops its tokens.
const TOKENS_LAST: Duration = Duration::from_secs(60);
/// How long the read that ended a settle can stand for the observation that follows it.
const SETTLED_LASTS: Duration = Duration::from_millis(250);

struct Read {
    window: u64,
    tree: Tree,
    ended: Instant,
    settled: bool,
}

thread_local! {
    static LATEST: RefCell<Option<Read>> = const { RefCell::new(None) };
}

pub fn read(driver: &Driver, window: &Window) -> Result<Tree> {
    forget();
    let mut arguments = aimed_at(window);
    arguments["tree_format"] = "both".into();
    arguments["include_screenshot"] = false.into();
    arguments["max_elements"] = MAX_ELEMENTS.into();
    let mut once = |budget: u32| {
        arguments["timeout_ms"] = budget.into();
        let state = driver.call("get_window_state", &arguments)?.structured;
        Ok((tree::build(&state), state["truncated"] == true))
    };
    let (tree, is_cut) = once(WALK_MS)?;
    let tree = match (tree::is_bare(&tree.nodes), is_cut) {
        // The app answers, but slowly.
        (false, true) => once(SLOW_WALK_MS)?.0,
        // A window that has only just opened reads as bare.
        (true, false) => once(WALK_MS)?.0,
        _ => tree,
    };
    let ended = Instant::now();
    LATEST.set(Some(Read { window: window.id, tree: tree.clone(), ended, settled: false }));
    Ok(tree)
}

/// The element as the latest read has it, with a token that works.
pub fn current(driver: &Driver, window: &Window, element: &Node) -> Result<Node> {
    let tree = latest(window).map_or_else(|| read(driver, window), Ok)?;
    let found = tree.nodes.into_iter().find(|node| node.identity == element.identity);
    found.filter(|node| !node.handle.is_empty()).ok_or_else(|| {
        ErrorCode::ElementUnavailable
            .because("that element is gone, disabled or only text; observe again")
    })
}

pub fn latest(window: &Window) -> Option<Tree> {
    LATEST.with_borrow(|latest| {
        let read = latest.as_ref().filter(|read| read.window == window.id)?;
        (read.ended.elapsed() < TOKENS_LAST).then(|| read.tree.clone())
    })
}

pub fn mark_settled() {
    LATEST.with_borrow_mut(|latest| latest.iter_mut().for_each(|read| read.settled = true));
}

pub fn unsettle() {
    LATEST.with_borrow_mut(|latest| latest.iter_mut().for_each(|read| read.settled = false));
}

/// The read that a settle has just ended on, once.
pub fn take_settled(window: &Window) -> Option<Tree> {
    LATEST.with_borrow_mut(|latest| {
        let read = latest.as_mut().filter(|read| read.window == window.id)?;
        let is_fresh = std::mem::take(&mut read.settled) && read.ended.elapsed() < SETTLED_LASTS;
        is_fresh.then(|| read.tree.clone())
    })
}

pub fn forget() {
    LATEST.set(None);
}
