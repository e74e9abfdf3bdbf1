//! `[[rules]]`. One that could never apply is an error, since the person relies on it.

use super::keys::{self, RULES};
use super::read::Source;
use super::{SettingsError, Word};
use agent_core::computer::JUDGED_ACTIONS;
use agent_core::rules::{Glob, Rule, SitePattern, Then};
use toml_edit::{Item, Table, TableLike, Value};

const KEYS: &[&str] = &["then", "app", "site", "action", "name", "command"];
const MAX_RULES: usize = 1000;

impl Word for Then {
    const WORDS: &[(&str, Self)] =
        &[("allow", Self::Allow), ("ask", Self::Ask), ("deny", Self::Deny)];
}

impl Source {
    pub(super) fn rules(
        &self,
        parent: &dyn TableLike,
        is_a_profile: bool,
    ) -> Result<Vec<Rule>, SettingsError> {
        let tables: Option<Vec<(&dyn TableLike, _)>> = match parent.get(RULES) {
            Some(Item::ArrayOfTables(all)) => {
                Some(all.iter().map(|it: &Table| (it as _, it.span())).collect())
            }
            Some(Item::Value(Value::Array(all))) => {
                all.iter().map(|it| Some((it.as_inline_table()? as _, it.span()))).collect()
            }
            _ => None,
        };
        let wrong = |problem: &str| self.invalid_key(parent, RULES, problem);
        let tables = tables
            .ok_or_else(|| wrong("each rule starts with a line [[rules]], in double brackets"))?;
        if tables.len() > MAX_RULES {
            return Err(wrong(&format!(
                "there may be at most {MAX_RULES} rules. Join some with *"
            )));
        }
        let read = |(table, span)| {
            let rule = self.rule(table)?;
            match fault(&rule, table, is_a_profile) {
                Some(problem) => Err(self.invalid(span, problem.into())),
                None => Ok(rule),
            }
        };
        tables.into_iter().map(read).collect()
    }

    fn rule(&self, table: &dyn TableLike) -> Result<Rule, SettingsError> {
        self.require_known(table, "[[rules]]", KEYS)?;
        let action = |value: &Value| match glob(value)? {
            glob if JUDGED_ACTIONS.iter().any(|name| glob.fits(name)) => Ok(glob),
            _ => Err(format!("one of {}; for commands, use `command`", JUDGED_ACTIONS.join(", "))),
        };
        Ok(Rule {
            then: self.optional(table, "then", keys::word)?.unwrap_or_default(),
            app: self.optional(table, "app", name)?,
            site: self.optional(table, "site", site)?,
            action: self.optional(table, "action", action)?,
            name: self.optional(table, "name", name)?,
            command: self.optional(table, "command", glob)?,
        })
    }
}

fn fault(rule: &Rule, table: &dyn TableLike, is_a_profile: bool) -> Option<&'static str> {
    Some(match table.len() {
        _ if !table.contains_key("then") => {
            "this rule needs `then`: \"allow\", \"ask\" or \"deny\""
        }
        1 => "this rule names nothing. Give it an app, site, action, name or command",
        3.. if rule.command.is_some() => {
            "a rule with `command` is for commands alone. Make this two rules"
        }
        _ if rule.then == Then::Allow && rule.command.is_some() => {
            "this rule does nothing, since computer.ask is not about commands. Remove it"
        }
        _ if rule.then == Then::Allow && is_a_profile => {
            "a profile can only tighten. Move this `allow` to [[rules]]"
        }
        _ if rule.site.is_some() && rule.app.as_ref().is_some_and(|app| !app.fits("browser")) => {
            "`site` is known only in agent's own browser. Leave out `app`"
        }
        _ => return None,
    })
}

/// A regular expression would match nothing, and so protect nothing.
fn name(value: &Value) -> Result<Glob, String> {
    let text = value.as_str().unwrap_or_default();
    if text.contains(".*") || text.contains('|') || text.starts_with('^') {
        return Err(
            "a plain pattern such as \"Pay*\", not a regular expression. Use one rule for \
                    each name, and ? for a |, a ^ or a dot that the name really has"
                .into(),
        );
    }
    glob(value)
}

fn glob(value: &Value) -> Result<Glob, String> {
    let text = keys::text(value).map_err(|expected| expected.to_string())?;
    text.map(|text| Glob::new(&text))
        .ok_or_else(|| "some text, in which * stands for anything".into())
}

pub(super) fn site(value: &Value) -> Result<SitePattern, &'static str> {
    value.as_str().unwrap_or_default().parse()
}
