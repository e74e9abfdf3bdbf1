//! The accessibility API's elements in the common vocabulary.

use agent_plugin_kit::ax::Element;
use agent_plugin_kit::types::{Node, Point, Rect, States, Tree};

/// By subrole or else role, without the `AX`. Any other is its own words in lower case.
const ROLES: [(&str, &str); 25] = [
    ("BusyIndicator", "spinner"),
    ("CheckBox", "checkbox"),
    ("Dialog", "dialog"),
    ("DisclosureTriangle", "toggle button"),
    ("Incrementor", "spin button"),
    ("MenuBarItem", "menu"),
    ("MenuButton", "button"),
    ("Outline", "tree"),
    ("OutlineRow", "tree item"),
    ("PopUpButton", "combo box"),
    ("ProgressIndicator", "progress bar"),
    ("RadioGroup", "group"),
    ("SearchField", "entry"),
    ("SecureTextField", "entry"),
    ("Sheet", "dialog"),
    ("SortButton", "column header"),
    ("SplitGroup", "group"),
    ("Splitter", "separator"),
    ("StaticText", "label"),
    ("Switch", "switch"),
    ("TabButton", "tab"),
    ("TabGroup", "tab list"),
    ("TextField", "entry"),
    ("Toggle", "toggle button"),
    ("WebArea", "document"),
];

const CHECKABLE: [&str; 4] = ["checkbox", "radio button", "switch", "toggle button"];

/// Keeps what shows, and of the plain groups only those with a name.
pub fn normalise(elements: &[Element]) -> Tree {
    let mut nodes: Vec<Node> = Vec::new();
    // For each element, the node that its children go under and the area that they show in.
    let mut places: Vec<(Option<u32>, Option<Rect>)> = Vec::new();
    for element in elements {
        let (parent, clip) =
            element.parent.and_then(|it| places.get(it as usize).copied()).unwrap_or_default();
        let node = Node { parent, ..node(element) };
        let scrolled_away = clip.zip(node.bounds).is_some_and(|(clip, own)| !overlap(clip, own));
        let skipped = scrolled_away || node.role == "group" && node.name.is_empty();
        let clip = match node.role.as_str() {
            "scroll area" if !scrolled_away => node.bounds,
            "menu" => None,
            _ => clip,
        };
        places.push((if skipped { parent } else { Some(nodes.len() as u32) }, clip));
        nodes.extend((!skipped).then_some(node));
    }
    Tree::new(nodes, None)
}

pub fn node(element: &Element) -> Node {
    let known = |name: &str| ROLES.iter().find(|(own, _)| name.strip_prefix("AX") == Some(own));
    let role = known(&element.subrole).or(known(&element.role));
    let role = role.map_or_else(|| words(&element.role), |(_, role)| role.to_string());
    let checkable = CHECKABLE.contains(&role.as_str());
    let text =
        element.text.clone().or(element.number.filter(|_| !checkable).map(|it| it.to_string()));
    let (own_text, value) = if role == "label" { (text, None) } else { (None, text) };
    // The three buttons of a title bar have nothing but their subrole.
    let kind = element.subrole.strip_suffix("Button").filter(|_| role == "button").map(words);
    let names =
        [&element.title, &element.label, &element.description].map(|name| Some(name.clone()));
    let name =
        [own_text].into_iter().chain(names).chain([kind]).flatten().find(|name| !name.is_empty());
    let states = [
        (States::FOCUSED, element.focused),
        (States::SELECTED, element.selected),
        (States::CHECKABLE, checkable),
        (States::CHECKED, checkable && element.number == Some(1.0)),
        (States::MIXED, checkable && element.number == Some(2.0)),
        (States::DISABLED, element.disabled),
        (States::EXPANDED, element.expanded == Some(true)),
        (States::COLLAPSED, element.expanded == Some(false)),
        (
            States::EDITABLE,
            element.settable && matches!(role.as_str(), "entry" | "text area" | "combo box"),
        ),
        (States::MULTI_LINE, role == "text area"),
        (
            States::PASSWORD,
            [&element.role, &element.subrole].iter().any(|it| *it == "AXSecureTextField"),
        ),
        (States::MODAL, element.role == "AXSheet"),
    ];
    Node {
        identity: element.id,
        handle: element.actions.join("\0"),
        parent: None,
        role,
        name: name.unwrap_or_default(),
        value,
        states: states.into_iter().filter(|(_, holds)| *holds).map(|(state, _)| state).collect(),
        bounds: element.bounds,
        actions: element.actions.iter().map(|action| words(action)).collect(),
        attributes: Vec::new(),
    }
}

/// The API's own name for one of a node's actions.
pub fn action_called<'a>(node: &'a Node, name: &str) -> Option<&'a str> {
    node.handle.split('\0').find(|action| words(action) == name)
}

/// `AXShowMenu` is `show menu`. An app's own action has its name on its first line.
fn words(name: &str) -> String {
    let name = name.lines().next().unwrap_or_default();
    let mut words = String::new();
    for character in name.trim_start_matches("AX").trim_start_matches("Name:").chars() {
        if character.is_uppercase() && !words.is_empty() && !words.ends_with(' ') {
            words.push(' ');
        }
        words.extend(character.to_lowercase());
    }
    words
}

fn overlap(a: Rect, b: Rect) -> bool {
    let corner = Point { x: a.x.max(b.x), y: a.y.max(b.y) };
    a.contains(corner) && b.contains(corner)
}
