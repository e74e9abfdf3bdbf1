//! Finding an element, a piece of its text or one of its actions.

use super::Elements;
use super::rows::title;
use crate::backend::{Node, Window};
use crate::computer::keys::fold;
use crate::computer::quote::word;
use crate::computer::{Aim, Match, Selection, Sign, line, quoted};
use crate::redact::MASK;
use crate::{CallError, ErrorCode};
use std::collections::HashSet;

/// The most candidates that an error lists.
const LISTED: usize = 8;

impl Elements {
    pub fn find(&self, aim: &Aim) -> Result<&Node, CallError> {
        let unavailable = |why: String| Err(ErrorCode::ElementUnavailable.because(why));
        match aim {
            Aim::Element(index) => match self.indices.iter().position(|own| own == index) {
                Some(at) => Ok(&self.nodes[at]),
                None => {
                    unavailable(format!("element {index} is gone or not showing; observe again"))
                }
            },
            Aim::Match(wanted) => match self.matching(wanted)[..] {
                [only] => Ok(&self.nodes[only]),
                [] => unavailable(match (wanted.nth, self.candidates(wanted).len()) {
                    (Some(nth), count @ 1..) => {
                        format!("`nth` is {nth}, and only {count} of {wanted} are showing")
                    }
                    _ => match self.cover_of(wanted) {
                        Some(cover) => format!("{wanted} is behind {cover}; deal with that first"),
                        None => format!("no {wanted} is showing{}", self.near(wanted)),
                    },
                }),
                ref several => unavailable(format!(
                    "{wanted} is ambiguous, with {} matches; give {}an index, `within` or `nth`: {}",
                    several.len(),
                    if wanted.role.is_none() { "a role, " } else { "" },
                    self.titles(several)
                )),
            },
            Aim::Pixel(_) => unavailable("a point is no element".into()),
        }
    }

    pub fn matches(&self, wanted: &Match) -> Vec<&Node> {
        self.matching(wanted).into_iter().map(|at| &self.nodes[at]).collect()
    }

    /// A value counts as a name here, since a result is often the thing to wait for.
    pub fn shows(&self, sign: &Sign) -> bool {
        let wanted = match sign {
            Sign::Target(Aim::Match(wanted)) => wanted,
            Sign::Target(aim) => {
                return self.find(aim).is_ok_and(|node| node.hints.covered_by.is_none());
            }
            Sign::Text(part) => {
                let (part, of) = (spaced(part), |at: usize| &self.nodes[at]);
                let mut texts = self.uncovered().flat_map(|at| {
                    of(at).value.iter().chain([&of(at).name]).chain(self.sentences.get(&at))
                });
                return texts.any(|text| spaced(text).contains(&part));
            }
        };
        let has_value = |node: &Node| node.value.as_deref().map(str::trim) == Some(&wanted.name);
        !self.matching(wanted).is_empty()
            || (self.of_role(wanted).filter(|at| has_value(&self.nodes[*at])))
                .nth(wanted.nth.map_or(0, |nth| nth as usize - 1))
                .is_some()
    }

    /// A match that finds this element and no other. A twin is told by its row or its group where
    /// that can be done, since rows change places.
    pub fn match_for(&self, node: &Node) -> Option<Match> {
        const TRIED: usize = 8;
        let own = |it: &Node| Match {
            role: Some(it.role.clone()),
            name: it.name.clone(),
            ..Match::default()
        };
        let (wanted, at) = (own(node), self.nodes.iter().position(|it| it == node)?);
        let above = |at: usize| {
            std::iter::successors(Some(at), |it| Some(self.nodes[*it].parent? as usize)).skip(1)
        };
        let row = above(at).find(|it| matches!(&*self.nodes[*it].role, "row" | "list item"));
        let in_its_row = row.into_iter().flat_map(|row| {
            (row + 1..self.nodes.len()).take_while(move |it| above(*it).any(|own| own == row))
        });
        let outers = in_its_row.chain(above(at)).map(|it| &self.nodes[it]);
        let outers = outers.filter(|it| !it.name.is_empty() && it.parent.is_some()).take(TRIED);
        let within = outers.map(|it| Match { within: Some(Box::new(own(it))), ..wanted.clone() });
        let counted = self
            .matching(&wanted)
            .iter()
            .position(|it| *it == at)
            .map(|before| Match { nth: Some(before as u32 + 1), ..wanted.clone() });
        [wanted.clone()]
            .into_iter()
            .chain(within)
            .chain(counted)
            .find(|it| self.matching(it) == [at])
    }

    /// A match for the control or the text under a point, where it makes no odds which part is hit.
    pub fn match_at(&self, point: crate::backend::Point) -> Option<Match> {
        const WHOLES: [&str; 9] = [
            "button",
            "menu item",
            "link",
            "checkbox",
            "tab",
            "cell",
            "list item",
            "label",
            "text",
        ];
        let node = crate::computer::touch::topmost(self, point)?;
        let is_whole =
            WHOLES.iter().any(|role| node.role.ends_with(role)) && node.role != "spin button";
        self.match_for(
            Some(node).filter(|it| is_whole && !it.name.is_empty() && !it.states.editable)?,
        )
    }

    fn matching(&self, wanted: &Match) -> Vec<usize> {
        pick(self.candidates(wanted), wanted)
    }

    /// Only whole names match: "Save" must never find "Save As".
    fn candidates(&self, wanted: &Match) -> Vec<usize> {
        let by = |fits: &dyn Fn(&str) -> bool| -> Vec<usize> {
            let in_a_sentence = |at: &usize| self.sentences.get(at).is_some_and(|it| fits(it));
            let is_it = |at: &usize| fits(&self.nodes[*at].name) || in_a_sentence(at);
            self.of_role(wanted).filter(is_it).collect()
        };
        let loose = plain(&wanted.name);
        let exact = by(&|name| name == wanted.name);
        let loosely = || by(&|name| wanted.name.is_empty() || plain(name) == loose);
        // A control often has the same name as its caption, its group or its window.
        let controls = |found: &[usize]| -> Vec<usize> {
            found.iter().copied().filter(|at| !is_passive(&self.nodes[*at])).collect()
        };
        if let found @ [_, ..] = &controls(&exact)[..] {
            return found.to_vec();
        }
        let loosely = loosely();
        let has_alias =
            |at: &usize| self.nodes[*at].hints.aliases.iter().any(|it| plain(it) == loose);
        let aliased = Vec::from_iter(self.of_role(wanted).filter(has_alias));
        let named = [controls(&loosely), controls(&aliased), exact, loosely, aliased];
        let named = named.into_iter().find(|it| !it.is_empty());
        // With no role, a paragraph that says "Save" could pass for a button that is yet to come.
        let holds_it = |at: &usize| {
            let Node { name, value, .. } = &self.nodes[*at];
            wanted.role.is_some()
                && name.is_empty()
                && value.as_deref().map(str::trim) == Some(&wanted.name)
        };
        named.unwrap_or_else(|| self.of_role(wanted).filter(holds_it).collect())
    }

    fn of_role(&self, wanted: &Match) -> impl Iterator<Item = usize> {
        let role = wanted.role.as_deref().map(fold);
        let inside = wanted.within.as_deref().map(|outer| self.inside(outer));
        self.uncovered()
            .filter(move |at| inside.as_ref().is_none_or(|inside| inside[*at]))
            .filter(move |at| role.as_ref().is_none_or(|role| has_role(&self.nodes[*at], role)))
    }

    /// For each node, whether it is in something that `outer` finds. Rows seldom have names, so
    /// text in a row stands for that row.
    fn inside(&self, outer: &Match) -> Vec<bool> {
        let parent = |at: &usize| self.nodes[*at].parent.map(|parent| parent as usize);
        let is = |at: usize, roles: &[&str]| roles.contains(&self.nodes[at].role.as_str());
        let holder = |at: usize| {
            let row = std::iter::successors(parent(&at), parent)
                .find(|it| is(*it, &["row", "list item"]));
            let is_text = is(at, &["cell", "row header", "label", "link", "heading"]);
            let holds_nothing =
                self.nodes.get(at + 1).is_none_or(|it| it.parent != Some(at as u32));
            row.filter(|_| is_text || holds_nothing).unwrap_or(at)
        };
        let name = plain(&outer.name);
        let is_named = |at: &usize| {
            let Node { name: own, hints, .. } = &self.nodes[*at];
            let mut names = [own].into_iter().chain(self.sentences.get(at)).chain(&hints.aliases);
            names.any(|it| plain(it) == name)
        };
        let named = self.of_role(outer).filter(|at| name.is_empty() || is_named(at));
        let mut holders = Vec::from_iter(named.map(holder));
        if let (true, Some(role)) = (holders.is_empty(), outer.role.as_deref().map(fold)) {
            let of_any_role = Match { role: None, ..outer.clone() };
            let texts = self.of_role(&of_any_role).filter(is_named);
            holders.extend(texts.map(holder).filter(|at| has_role(&self.nodes[*at], &role)));
        }
        holders.dedup();
        let holders: HashSet<usize> = pick(holders, outer).into_iter().collect();
        let mut inside = Vec::with_capacity(self.nodes.len());
        for at in 0..self.nodes.len() {
            inside.push(parent(&at).is_some_and(|it| inside[it] || holders.contains(&it)));
        }
        inside
    }

    fn cover_of(&self, wanted: &Match) -> Option<String> {
        let (name, role) = (plain(&wanted.name), wanted.role.as_deref().map(fold));
        let is_it = |node: &&Node| {
            node.hints.aliases.iter().chain([&node.name]).any(|it| plain(it) == name)
                && role.as_ref().is_none_or(|role| has_role(node, role))
        };
        let cover = self.nodes.iter().filter(is_it).find_map(|it| it.hints.covered_by.as_ref())?;
        Some(line(cover, 120))
    }

    fn near(&self, wanted: &Match) -> String {
        let part = plain(&wanted.name);
        let is_near = |at: &usize| {
            let Node { name, value, .. } = &self.nodes[*at];
            plain(name).contains(&part) || value.as_deref().is_some_and(|it| plain(it) == part)
        };
        let mut near: Vec<usize> = self.uncovered().filter(is_near).collect();
        if (near.is_empty() || part.is_empty()) && wanted.role.is_some() {
            near = self.of_role(wanted).collect();
        }
        let role = wanted.role.as_deref().map(fold);
        near.sort_by_key(|at| role.as_ref().is_some_and(|role| !has_role(&self.nodes[*at], role)));
        match &near[..] {
            [] => "; observe again".into(),
            near => format!("; the nearest are {}", self.titles(near)),
        }
    }

    fn titles(&self, of: &[usize]) -> String {
        let entry = |at: &usize| format!("[{}] {}", self.indices[*at], title(&self.nodes[*at]));
        of.iter().take(LISTED).map(entry).collect::<Vec<_>>().join(", ")
    }
}

fn pick(found: Vec<usize>, wanted: &Match) -> Vec<usize> {
    match wanted.nth {
        Some(nth) => Vec::from_iter(found.get(nth as usize - 1).copied()),
        None => found,
    }
}

impl Sign {
    /// Whether a window's title, which its tree may lack, shows it.
    pub fn is_in_title_of(&self, window: &Window) -> bool {
        let (role, name) = match self {
            Self::Text(part) => return spaced(&window.title).contains(&spaced(part)),
            Self::Target(Aim::Match(Match { role, name, within: None, nth: None })) => (role, name),
            Self::Target(_) => return false,
        };
        role.as_deref().is_none_or(|role| matches!(&*fold(role), "window" | "dialog"))
            && !name.is_empty()
            && plain(name) == plain(&window.title)
    }
}

fn is_passive(node: &Node) -> bool {
    matches!(node.role.as_str(), "label" | "image" | "group" | "heading" | "window" | "dialog")
}

/// `role` is folded. The web's and the toolkits' names for a role find it too.
fn has_role(node: &Node, role: &str) -> bool {
    let own = fold(&node.role);
    own == role
        || match role {
            "button" | "pushbutton" => matches!(&*own, "button" | "togglebutton"),
            "text" | "textbox" | "textfield" => matches!(&*own, "entry" | "textarea"),
            "password" | "passwordtext" => node.states.password,
            "menuitem" => own.ends_with("menuitem"),
            "radio" => own == "radiobutton",
            _ => false,
        }
}

/// As [`spaced`], and without the dots or colon that a toolkit puts after a name.
pub(in crate::computer) fn plain(name: &str) -> String {
    let bare = name.trim().trim_end_matches(['.', '…', ':']);
    spaced(if bare.is_empty() { name } else { bare })
}

/// Text without its letter case, spacing and curly apostrophes.
pub(in crate::computer) fn spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase().replace('’', "'")
}

/// The offsets, in characters, of the one place where `text` stands between the other two.
pub(in crate::computer) fn range(
    node: &Node,
    [prefix, text, suffix]: [&str; 3],
    selection: Selection,
) -> Result<(u32, u32), CallError> {
    let refuse = |why: &str| ErrorCode::NotSelectable.because(format!("{} {why}", title(node)));
    // Past a masked password, offsets would not be the app's.
    let value = node.value.as_deref().filter(|value| !value.contains(MASK));
    let value = value.ok_or_else(|| refuse("has no text that can be selected"))?;
    let whole = [prefix, text, suffix].concat();
    let at = value.find(&whole).ok_or_else(|| refuse("does not hold that text; observe again"))?;
    if value.rfind(&whole) != Some(at) {
        return Err(refuse("holds that text several times; add a `prefix` or a `suffix`"));
    }
    let start = value[..at + prefix.len()].chars().count() as u32;
    let end = start + text.chars().count() as u32;
    Ok(match selection {
        Selection::Text => (start, end),
        Selection::CursorBefore => (start, start),
        Selection::CursorAfter => (end, end),
    })
}

/// The element's own spelling of an action that it lists.
pub(in crate::computer) fn action(node: &Node, name: &str) -> Result<String, CallError> {
    let listed = node.actions.iter().find(|own| fold(&word(own)) == fold(&word(name)));
    listed.cloned().ok_or_else(|| {
        let own: Vec<String> = node.actions.iter().map(|action| word(action)).collect();
        let own = if own.is_empty() { "none".into() } else { own.join(", ") };
        let (title, name) = (title(node), quoted(name, 60));
        ErrorCode::ActionUnavailable.because(format!("{title} has no action {name}; it has {own}"))
    })
}
