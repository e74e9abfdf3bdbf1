//! From the web's roles and states to those of every backend.

use agent_plugin_kit::types::States;

/// The role, and whether it is something to click.
pub fn role(web: &str) -> (&str, bool) {
    match web {
        "button" | "link" | "checkbox" | "switch" | "tab" | "option" | "slider" => (web, true),
        "textbox" | "searchbox" => ("entry", true),
        "textarea" => ("text area", true),
        "combobox" => ("combo box", true),
        "spinbutton" => ("spin button", true),
        "radio" => ("radio button", true),
        "menuitem" => ("menu item", true),
        "menuitemcheckbox" => ("check menu item", true),
        "menuitemradio" => ("radio menu item", true),
        "treeitem" => ("tree item", true),
        "date" => ("date field", true),
        "time" => ("time field", true),
        "color" => ("colour field", true),
        "file" => ("file field", true),
        "text" => ("label", false),
        "img" => ("image", false),
        "grid" | "treegrid" => ("table", false),
        "gridcell" => ("cell", false),
        "columnheader" => ("column header", false),
        "rowheader" => ("row header", false),
        "alertdialog" => ("dialog", false),
        "listbox" => ("list", false),
        "radiogroup" => ("group", false),
        "progressbar" => ("progress bar", false),
        "pane" => ("scroll area", false),
        _ => (web, false),
    }
}

pub fn states(words: &[String]) -> States {
    words.iter().filter_map(|word| States::from_name(&word.to_uppercase())).collect()
}
