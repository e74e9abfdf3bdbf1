//! Every kind of input for every part of a layout, in a seeded order.

use crate::layout::{Kind, Layout, Part};
use fastrand::Rng;
use serde_json::{Value, json};

#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    /// In the background, where the product can.
    Click,
    RealClick,
    ControlClick,
    RightClick,
    DoubleClick,
    /// A button's own action, by the toolkit's name for it.
    Perform(&'static str),
    Drag {
        to: usize,
    },
    Wheel {
        down: bool,
    },
    Page {
        down: bool,
    },
    SetText(String),
    Tick,
    /// The first characters of the field that stand in it only once.
    Select,
    Type(String),
    Paste(String),
    Backspace,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub part: usize,
    pub input: Input,
    pub by_match: bool,
    /// Keys that follow if the input worked. They name no target.
    pub then: Option<Input>,
    /// What the part and a neighbour swap, after they were listed and before the input.
    pub swap: Option<&'static str>,
}

pub struct Plan {
    pub steps: Vec<Step>,
    /// These are sent while the modal layer or dialog is up. The first does not know of it.
    pub under_modal: Vec<Step>,
}

impl Plan {
    pub fn new(layout: &Layout, toolkit: &str) -> Self {
        let mut random = Rng::with_seed(!layout.seed);
        let all =
            layout.parts.iter().flat_map(|part| steps_for(layout, part, toolkit, &mut random));
        let (mut steps, mut modal): (Vec<_>, Vec<_>) = all.partition(|it| it.part < layout.modal);
        random.shuffle(&mut steps);
        random.shuffle(&mut modal);
        let blocked = steps.iter().rev().take(6).map(|it| Step { swap: None, ..it.clone() });
        Self { under_modal: blocked.chain(modal.into_iter().take(2)).collect(), steps }
    }
}

fn steps_for(layout: &Layout, part: &Part, toolkit: &str, random: &mut Rng) -> Vec<Step> {
    use Input::*;
    let mut inputs = match part.kind {
        Kind::Label
        | Kind::Group
        | Kind::Tabs
        | Kind::Cover
        | Kind::Glass
        | Kind::Dialog
        | Kind::Pane
        | Kind::List => vec![],
        _ => vec![Click, RealClick, ControlClick, RightClick, DoubleClick],
    };
    let scroller = layout.scroller_of(part.id);
    match part.kind {
        Kind::Entry | Kind::Area => inputs.extend([SetText(word(random)), Select]),
        Kind::Spin => inputs.push(SetText(random.u32(1..999).to_string())),
        Kind::Check => inputs.push(Tick),
        Kind::Button if part.id < layout.modal => {
            inputs.push(Perform(if toolkit.starts_with("gtk") { "click" } else { "press" }));
            let is_an_end = |end: &&Part| {
                let is_apart = scroller.is_none() || layout.scroller_of(end.id) != scroller;
                end.kind == Kind::Button && end.id != part.id && is_apart
            };
            let ends = Vec::from_iter(layout.parts[..layout.modal].iter().filter(is_an_end));
            inputs.extend(random.choice(ends).map(|end| Drag { to: end.id }));
        }
        _ => {}
    }
    if scroller.is_some() {
        inputs.extend([Wheel { down: random.bool() }, Page { down: random.bool() }]);
    }
    let mut keys = [Type(word(random)), Paste(word(random)), Backspace, Type(word(random))];
    random.shuffle(&mut keys);
    let mut keys = keys.into_iter().filter(|_| matches!(part.kind, Kind::Entry | Kind::Area));
    let sorts = scroller.is_some_and(|it| layout.children(it).all(|row| row.kind == Kind::Button));
    let step = |input: Input| Step {
        part: part.id,
        by_match: random.bool(),
        then: matches!(input, Click | RealClick | SetText(_) | Select)
            .then(|| keys.next())
            .flatten(),
        swap: (sorts && part.kind == Kind::Button && random.u8(..4) == 0)
            .then(|| if random.bool() { "name" } else { "rect" }),
        input,
    };
    inputs.into_iter().map(step).collect()
}

fn word(random: &mut Rng) -> String {
    let letters = Vec::from_iter("abcdefghkmnpqrstuvwxyzABCXYZ0123456789é".chars());
    (0..random.usize(2..6)).map(|_| letters[random.usize(..letters.len())]).collect()
}

/// The offsets and the text of what [`Input::Select`] selects.
pub fn piece_of(text: &str) -> Option<((usize, usize), String)> {
    let characters = Vec::from_iter(text.chars());
    let pieces = characters.windows(2).map(String::from_iter).enumerate();
    let mut single = pieces.filter(|(_, it)| !it.contains(' ') && text.find(it) == text.rfind(it));
    single.next().map(|(at, piece)| ((at, at + 2), piece))
}

impl Input {
    pub fn is_keys(&self) -> bool {
        matches!(self, Self::Type(_) | Self::Paste(_) | Self::Backspace)
    }

    /// The tool's arguments. `value` is the target's, and `end` is where a drag goes.
    pub fn arguments(&self, target: Value, end: Value, value: &Value) -> Value {
        let mut arguments = match self {
            Self::Click => json!({"action": "click"}),
            Self::RealClick => json!({"action": "click", "strategy": "event"}),
            Self::ControlClick => json!({"action": "click", "modifiers": ["ctrl"]}),
            Self::RightClick => json!({"action": "click", "button": "right"}),
            Self::DoubleClick => json!({"action": "click", "click_count": 2}),
            Self::Perform(name) => json!({"action": "perform", "name": name}),
            Self::Drag { .. } => return json!({"action": "drag", "from": target, "to": end}),
            Self::Wheel { down } => json!({"action": "scroll", "dy": if *down { 1 } else { -1 }}),
            Self::Page { down } => {
                json!({"action": "scroll", "pages": 1, "direction": if *down { "down" } else { "up" }})
            }
            Self::SetText(text) => json!({"action": "set_value", "value": text}),
            Self::Tick => json!({"action": "set_value", "value": (value != true).to_string()}),
            Self::Select => {
                let piece = value.as_str().and_then(piece_of).map(|(_, piece)| piece);
                json!({"action": "select_text", "text": piece})
            }
            Self::Type(text) => return json!({"action": "type", "text": text}),
            Self::Paste(text) => return json!({"action": "paste", "text": text}),
            Self::Backspace => return json!({"action": "key", "key": "backspace"}),
        };
        arguments.as_object_mut().unwrap().extend(target.as_object().unwrap().clone());
        arguments
    }
}
