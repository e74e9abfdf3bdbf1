//! Opening an address, moving through a tab's history, and closing it.

use crate::settle::{self, Settling};
use crate::tab::{Tab, command};
use agent_plugin_kit::types::{Acted, App, Effect, Error, ErrorCode, Settle};
use agent_plugin_kit::{Result, devtools};
use serde_json::{Value, json};

pub fn open(url: &str) -> Result<App> {
    let tab = Tab::with_id(devtools::open_tab(url)?);
    if let Err(error) = load(tab, url) {
        // Nothing is left to look at, and the tab before it shows again.
        let _ = devtools::end_tab(tab.id);
        return Err(error);
    }
    Settling::from_now(tab, settle::AFTER_LOAD).finish()?;
    let browser = devtools::survey()?.map(|browser| browser.app);
    browser.ok_or_else(|| ErrorCode::LaunchFailed.because("the browser has ended; try again"))
}

pub fn navigate(tab: Tab, to: &str, bounds: Settle) -> Result<Acted> {
    // It may be crashed or hung, which is a reason to leave it.
    let settling = Settling::from_now(tab, Settle { cap_ms: settle::AFTER_LOAD.cap_ms, ..bounds });
    let before = tab.document().ok();
    match &*to.trim().to_lowercase() {
        "reload" => drop(tab.send(&[command("Page.reload", json!({}))])?),
        "back" => step(tab, -1)?,
        "forward" => step(tab, 1)?,
        _ => load(tab, to)?,
    }
    let (acted, now) = (settling.acted()?, devtools::activity(tab.id)?);
    // The host goes on waiting for a page that is not there yet.
    let is_there = !(now.fetching || now.parsing) && tab.document().ok() != before;
    let effect = if is_there || now.dialog { Effect::Changed } else { Effect::Unknown };
    Ok(Acted { effect, ..acted })
}

fn first_result(results: Vec<String>) -> Value {
    results.first().and_then(|result| serde_json::from_str(result).ok()).unwrap_or_default()
}

fn load(tab: Tab, url: &str) -> Result<()> {
    let result =
        first_result(devtools::send(tab.id, &[command("Page.navigate", json!({"url": url}))])?);
    tab.come_forward()?;
    match result["errorText"].as_str().unwrap_or_default() {
        // A download leaves the page as it was, and an empty error page is still the server's answer.
        "" | "net::ERR_ABORTED" | "net::ERR_HTTP_RESPONSE_CODE_FAILURE" => Ok(()),
        why => Err(ErrorCode::LaunchFailed
            .because(format!("the page did not load ({why}); check the address"))),
    }
}

fn step(tab: Tab, by: i64) -> Result<()> {
    let history =
        first_result(devtools::send(tab.id, &[command("Page.getNavigationHistory", json!({}))])?);
    let at = history["currentIndex"].as_i64().and_then(|at| usize::try_from(at + by).ok());
    let entry =
        at.and_then(|at| history["entries"].get(at)).filter(|it| it["url"] != "about:blank");
    let entry = entry.ok_or_else(|| {
        ErrorCode::ActionUnavailable
            .because("this tab has no page in that direction; give an address")
    })?;
    tab.send(&[command("Page.navigateToHistoryEntry", json!({"entryId": entry["id"]}))]).map(drop)
}

pub fn arrange(tab: Tab, how: &str, bounds: Settle) -> Result<Acted> {
    match how {
        "focus" => tab.come_forward()?,
        "kill" => devtools::end_tab(tab.id)?,
        "close" => {
            // Its page may ask first. Either that or its going ends the wait.
            let settling = Settling::begin(tab, Settle { first_ms: 2000, ..bounds });
            match settling {
                Ok(settling) => {
                    tab.send(&[command("Page.close", json!({}))])?;
                    return settling.acted();
                }
                // A crashed page has nothing left to ask about.
                Err(Error { code: ErrorCode::HelperUnavailable, .. }) => devtools::end_tab(tab.id)?,
                Err(error) => return Err(error),
            }
        }
        _ => {
            return Err(
                ErrorCode::ActionUnavailable.because("a tab takes only focus, close and kill")
            );
        }
    }
    Ok(Acted::new(Effect::Changed, true))
}
