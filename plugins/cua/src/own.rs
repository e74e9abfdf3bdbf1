//! `list` and `call`: the driver's own tools, under the rules that hold for the common actions.

use crate::desktop::text;
use crate::driver::Driver;
use crate::{policy, reads, roles};
use agent_plugin_kit::types::{Class, ErrorCode, OwnTool};
use agent_plugin_kit::{OwnResult, Result};
use serde_json::Value;

const WITHHELD: &str = "(withheld)";

pub fn list(driver: &Driver) -> Vec<OwnTool> {
    let own = driver.tools.iter().map(|tool| OwnTool {
        name: tool.name.clone(),
        description: tool.description.clone(),
        schema: policy::schema(tool).to_string(),
        denied: policy::judge(tool).err().map(|denial| denial.to_string()),
    });
    own.collect()
}

pub fn parse(arguments: &str) -> Result<Value> {
    serde_json::from_str(arguments).map_err(|error| {
        ErrorCode::InvalidArgument.because(format!("`arguments` must be a JSON object: {error}"))
    })
}

pub fn classify(driver: &Driver, name: &str, arguments: &Value) -> Result<Class> {
    let (tool, class) = driver.allowed(name)?;
    policy::classify(tool, class, arguments)
}

pub fn call(driver: &Driver, name: &str, arguments: &Value) -> Result<OwnResult> {
    classify(driver, name, arguments)?;
    reads::forget();
    let mut answer = driver.ask(name, arguments)?;
    if let Some(explained) = answer.explanation() {
        return Err(explained);
    }
    if let Value::Object(fields) = &mut answer.structured {
        // The text has these already.
        fields.retain(|name, _| name != "tree_markdown" && name != "summary");
    }
    let mut passwords = Vec::new();
    withhold(&mut answer.structured, arguments, &mut passwords);
    let mut said = without_passwords(&without_echo(&answer.text, arguments));
    for password in passwords {
        said = said.replace(&password, WITHHELD);
    }
    if !answer.structured.is_null() {
        said = format!("{said}\n{}", answer.structured);
    }
    Ok(OwnResult { text: said, image: answer.image, failed: answer.failed })
}

/// The driver quotes what it was told to enter, which may have been a password.
pub fn without_echo(said: &str, arguments: &Value) -> String {
    let entered = [text(&arguments["value"]), text(&arguments["text"])];
    let entered = entered.into_iter().filter(|entered| !entered.is_empty());
    let quoted = entered.flat_map(|entered| [format!("'{entered}'"), format!("{entered:?}")]);
    quoted.fold(said.into(), |said: String, quoted| said.replace(&quoted, WITHHELD))
}

/// Cuts each row of an outline short after a password's role.
fn without_passwords(said: &str) -> String {
    let rows = said.split('\n').map(|line| match line.split_once('"') {
        Some((start, _)) if roles::is_password(start) => format!("{start}{WITHHELD}"),
        _ => line.into(),
    });
    rows.collect::<Vec<_>>().join("\n")
}

/// Takes out echoes and the text of password fields, and adds the latter to `passwords`.
fn withhold(value: &mut Value, arguments: &Value, passwords: &mut Vec<String>) {
    if roles::is_password_element(value)
        && let Value::Object(fields) = value
    {
        let removed = ["value", "label", "name"].map(|name| fields.shift_remove(name));
        passwords.extend(removed[0].as_ref().map(text).filter(|it| !it.is_empty()).map(Into::into));
    }
    match value {
        Value::String(said) => *said = without_passwords(&without_echo(said, arguments)),
        Value::Array(items) => items.iter_mut().for_each(|it| withhold(it, arguments, passwords)),
        Value::Object(fields) => {
            fields.values_mut().for_each(|it| withhold(it, arguments, passwords))
        }
        _ => {}
    }
}
