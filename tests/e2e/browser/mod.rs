//! The session's own browser, on a site that says what was really done to its pages.

mod addresses;
mod aiming;
mod beside_a_desktop;
mod faults;
mod fields;
mod files;
mod flows;
mod lifetime;
mod reading;
mod waiting;

use crate::computer::driver::{Driver, assert_refused};
use crate::computer::elements::sitting::assert_has;
use agent_rigs::agent::Agent;
use agent_rigs::provider::ToolResult;
use agent_rigs::site::{Site, browser_settings};
use serde_json::{Value, json};

/// A grant for the browser alone, on a machine with no display.
pub struct Visit {
    pub driver: Driver,
    pub site: Site,
    /// What opening the page at `/` gave.
    pub first_look: String,
}

pub fn agent() -> Agent {
    crate::agent().config(browser_settings())
}

impl Visit {
    pub fn to(html: &str) -> Self {
        Self::of(agent(), &[("/", html)])
    }

    pub fn of(agent: Agent, pages: &[(&str, &str)]) -> Self {
        Self::under("browser", agent, Site::serve(pages))
    }

    /// `terms` follow `/computer on`.
    pub fn under(terms: &str, agent: Agent, site: Site) -> Self {
        let driver = Driver::granted(agent, terms);
        let mut visit = Self { driver, site, first_look: String::new() };
        visit.first_look = visit.open("/").ok().to_owned();
        visit
    }

    pub fn open(&mut self, path: &str) -> ToolResult {
        self.driver.call(json!({"action": "open", "url": self.site.url(path)}))
    }

    pub fn act(&mut self, arguments: Value) -> ToolResult {
        self.driver.act(arguments)
    }

    pub fn observe(&mut self) -> ToolResult {
        self.driver.call(json!({"action": "observe", "full": true}))
    }

    pub fn click(&mut self, name: &str) -> ToolResult {
        self.act(click(name))
    }

    /// The input succeeds, and the page says that exactly this was done. Gives the result's text.
    #[track_caller]
    pub fn does(&mut self, arguments: Value, deeds: &[&str]) -> String {
        let text = self.act(arguments).ok().to_owned();
        assert_eq!(self.site.deeds(), deeds);
        text
    }

    #[track_caller]
    pub fn refuses(&mut self, arguments: Value, code: &str, cause: &str) {
        assert_refused(&self.act(arguments), code, cause);
        assert_eq!(self.site.deeds(), [""; 0]);
    }
}

fn aimed(action: &str, name: &str) -> Value {
    json!({"action": action, "match": {"name": name}})
}

pub fn click(name: &str) -> Value {
    aimed("click", name)
}

pub fn set(name: &str, value: &str) -> Value {
    json!({"action": "set_value", "match": {"name": name}, "value": value})
}

pub fn navigate(url: &str) -> Value {
    json!({"action": "navigate", "url": url})
}

#[track_caller]
fn index_of(tree: &str, row: &str) -> u32 {
    let found = agent_rigs::rows::of(tree).into_iter().find(|(_, own)| own.starts_with(row));
    found.unwrap_or_else(|| panic!("no row {row} in {tree}")).0
}
