//! Every action of the tool, in the order in which the model is told of them.

use crate::backend::Features;

pub struct Definition {
    pub name: &'static str,
    needs: Needs,
    /// It can be a step of a batch or a flow.
    is_step: bool,
    /// Their names, with spaces between.
    arguments: &'static str,
    /// What the tool's description says of it.
    pub usage: &'static str,
}

/// What a backend must have for an action to be offered.
enum Needs {
    Nothing,
    Windows,
    Elements,
    OwnTools,
    /// The backend carries it out, and lists it among its actions.
    Declaration,
}

pub const DEFINITIONS: &[Definition] = &[
    Definition {
        name: "apps",
        needs: Needs::Windows,
        is_step: false,
        arguments: "app",
        usage: "{app?}: the running apps.",
    },
    Definition {
        name: "windows",
        needs: Needs::Windows,
        is_step: false,
        arguments: "app",
        usage: "{app?}: the windows, front to back.",
    },
    Definition {
        name: "observe",
        needs: Needs::Nothing,
        is_step: false,
        arguments: "app pid window_id show full",
        usage: "{}: an image of the desktop.",
    },
    Definition {
        name: "elements",
        needs: Needs::Elements,
        is_step: false,
        arguments: "frame_id query",
        usage: "{frame_id, query?}: matching elements with their actions, trimmed ones too.",
    },
    Definition {
        name: "read",
        needs: Needs::Declaration,
        is_step: false,
        arguments: "frame_id app pid window_id element match query range offset",
        usage: "{frame_id or app, <target>?, query?, range?, offset?}: all the text of a document, page, sheet or list, in view or not; with query, the passages that have it; range is like A1:D200.",
    },
    Definition {
        name: "zoom",
        needs: Needs::Nothing,
        is_step: false,
        arguments: "frame_id x y width height",
        usage: "{frame_id, x, y, width, height}: that region at full resolution.",
    },
    Definition {
        name: "wait",
        needs: Needs::Nothing,
        is_step: true,
        arguments: "duration_ms until frame_id app pid window_id show",
        usage: "{duration_ms}: waits, then observes.",
    },
    Definition {
        name: "open",
        needs: Needs::Declaration,
        is_step: true,
        arguments: "app path url observe",
        usage: "{app}: launches it unless it is running, then observes it.",
    },
    Definition {
        name: "click",
        needs: Needs::Declaration,
        is_step: true,
        arguments: "frame_id element match x y button click_count modifiers strategy delivery observe",
        usage: "{<target>, button?, click_count?, modifiers?}",
    },
    Definition {
        name: "drag",
        needs: Needs::Declaration,
        is_step: true,
        arguments: "frame_id from via to modifiers strategy delivery observe",
        usage: "{from, to, modifiers?}: from one target to another.",
    },
    Definition {
        name: "scroll",
        needs: Needs::Declaration,
        is_step: true,
        arguments: "frame_id element match x y dx dy direction pages modifiers strategy delivery observe",
        usage: "{<target>, dx, dy or direction, pages}: dx and dy are wheel steps, positive right and down.",
    },
    Definition {
        name: "type",
        needs: Needs::Declaration,
        is_step: true,
        arguments: "frame_id text secret strategy delivery observe",
        usage: "{text}: up to 1000 characters, to the focused field.",
    },
    Definition {
        name: "key",
        needs: Needs::Declaration,
        is_step: true,
        arguments: "frame_id key hold_ms repeat strategy delivery observe",
        usage: "{key, hold_ms?, repeat?}: such as enter, arrow_up, ctrl+s.",
    },
    Definition {
        name: "paste",
        needs: Needs::Declaration,
        is_step: true,
        arguments: "frame_id text format strategy delivery observe",
        usage: "{text, format?}: for long or rich text; the clipboard is put back.",
    },
    Definition {
        name: "set_value",
        needs: Needs::Declaration,
        is_step: true,
        arguments: "frame_id element match value secret submit strategy delivery observe",
        usage: "{<target>, value}: replaces a field's text, or sets a slider or a choice.",
    },
    Definition {
        name: "select_text",
        needs: Needs::Declaration,
        is_step: true,
        arguments: "frame_id element match text prefix suffix selection delivery observe",
        usage: "{<target>?, text, prefix?, suffix?, selection?}: by default anywhere in the document; prefix and suffix tell equal texts apart.",
    },
    Definition {
        name: "perform",
        needs: Needs::Declaration,
        is_step: true,
        arguments: "frame_id element match name observe",
        usage: "{<target>, name}: an action that `elements` lists.",
    },
    Definition {
        name: "hover",
        needs: Needs::Declaration,
        is_step: true,
        arguments: "frame_id element match x y observe",
        usage: "{<target>}",
    },
    Definition {
        name: "menu",
        needs: Needs::Declaration,
        is_step: true,
        arguments: "frame_id path element match x y observe",
        usage: "{path, <target>?}: picks an entry, such as File > Save As; with a target, from its context menu.",
    },
    Definition {
        name: "window",
        needs: Needs::Declaration,
        is_step: true,
        arguments: "frame_id name observe",
        usage: "{name}: focus, close, maximize, minimize, restore, or kill an app that you opened.",
    },
    Definition {
        name: "navigate",
        needs: Needs::Declaration,
        is_step: true,
        arguments: "frame_id url observe",
        usage: "{url}: an address, or back, forward, reload.",
    },
    Definition {
        name: "upload",
        needs: Needs::Declaration,
        is_step: true,
        arguments: "frame_id element match x y paths observe",
        usage: "{<target>, paths}: to a file field, or to a button after a click on it.",
    },
    Definition {
        name: "batch",
        needs: Needs::Nothing,
        is_step: false,
        arguments: "frame_id steps observe",
        usage: "{steps}: up to 50 inputs or waits, each written as an action without frame_id; stops at the first failure; one closing observation.",
    },
    Definition {
        name: "list",
        needs: Needs::OwnTools,
        is_step: false,
        arguments: "tool",
        usage: "{tool?}: the backend's own tools, as a last resort.",
    },
    Definition {
        name: "call",
        needs: Needs::OwnTools,
        is_step: false,
        arguments: "tool arguments",
        usage: "{tool, arguments}: calls one of them.",
    },
    Definition {
        name: "handover",
        needs: Needs::Nothing,
        is_step: false,
        arguments: "reason",
        usage: "{reason}: asks the person to do a step, such as a sign-in.",
    },
    Definition {
        name: "request_access",
        needs: Needs::Nothing,
        is_step: false,
        arguments: "",
        usage: "{}: what access and secrets there are.",
    },
    Definition {
        name: "stop",
        needs: Needs::Nothing,
        is_step: false,
        arguments: "reason",
        usage: "{reason?}: gives access up for good.",
    },
];

/// The name of every action.
pub const ACTIONS: &[&str] = &{
    let (mut names, mut at) = ([""; DEFINITIONS.len()], 0);
    while at < names.len() {
        names[at] = DEFINITIONS[at].name;
        at += 1;
    }
    names
};

/// Those that the person's rules are about: all that can change something.
pub const JUDGED_ACTIONS: &[&str] = &[
    "open",
    "click",
    "drag",
    "scroll",
    "type",
    "key",
    "paste",
    "set_value",
    "select_text",
    "perform",
    "hover",
    "menu",
    "window",
    "navigate",
    "upload",
    "call",
];

/// The names of the actions that can be a step of a batch or a flow.
pub fn steps() -> Vec<&'static str> {
    DEFINITIONS.iter().filter(|action| action.is_step).map(|action| action.name).collect()
}

impl Definition {
    pub fn is_offered(&self, features: Features) -> bool {
        match self.needs {
            Needs::Nothing => true,
            Needs::Windows => features.windows,
            Needs::Elements => features.elements,
            Needs::OwnTools => features.own_tools,
            Needs::Declaration => features.actions.contains(self.name),
        }
    }

    pub fn arguments(&self) -> impl Iterator<Item = &'static str> {
        self.arguments.split_whitespace()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_rule_can_name_every_step_that_changes_something() {
        assert!(
            super::steps().iter().all(|it| *it == "wait" || super::JUDGED_ACTIONS.contains(it))
        );
    }
}
