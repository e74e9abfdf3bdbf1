//! From frames and trees to the facts of a result.

use super::quote::shortened;
use super::{Frame, Listing, line, windows};
use crate::backend::{App, WindowKind};
use crate::facts::{Facts, ImageSize, TreeDiff};

impl Facts {
    pub fn of_frame(frame: &Frame) -> Self {
        let window = frame.view.window.as_ref();
        Self {
            frame_id: Some(frame.id.clone()),
            window: window.map(windows::name),
            dialog: window.is_some_and(|window| window.kind == WindowKind::Dialog),
            image: frame.picture.map(|it| ImageSize { width: it.width, height: it.height }),
            ..Self::default()
        }
    }

    pub fn set_active(&mut self, app: &App) {
        self.active = Some(shortened(&app.name, 100).into());
    }

    pub fn set_tool(&mut self, name: &str) {
        self.tool = Some(shortened(name, 100).into());
    }

    pub fn note(&mut self, text: &str) {
        self.notes.push(line(text, 600));
    }

    pub fn list(&mut self, Listing { rows, is_diff, trimmed, shortened }: Listing) {
        self.tree =
            is_diff.then_some(if rows.is_empty() { TreeDiff::Same } else { TreeDiff::Diff });
        if trimmed > 0 {
            self.note(&format!(
                "{trimmed} rows were trimmed; find them with `elements` and a query"
            ));
        }
        if shortened > 0 {
            self.note("rows with … have more, which a match or `elements` finds");
        }
        (self.elements, self.trimmed) = (rows, trimmed);
    }
}
