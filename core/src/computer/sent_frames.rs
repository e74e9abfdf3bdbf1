//! The frames that the session's own model has been sent, by which its calls are read.

use super::fields::{Parsed, invalid};
use super::parse::parse_in_frame;
use super::{Action, Aim, Pixel, StepKind};
use crate::{CallError, CallResult, ErrorCode, ToolSpec};
use std::collections::VecDeque;

const REMEMBERED: usize = 64;
const GRID: u32 = 1000;
const IN_PIXELS: &str = "pixels of that frame's image";

/// How a model points.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Coordinates {
    #[default]
    Pixels,
    /// From 0 to 999 across and down an image, whatever its size.
    Grid,
}

#[derive(Clone, Debug, Default)]
pub struct SentFrames {
    /// Each with its image's size, newest first.
    images: VecDeque<(String, u32, u32)>,
    /// Zooms aside.
    newest: Option<String>,
    /// The newest when the model last replied. It has not seen what its calls have given since.
    newest_seen: Option<String>,
}

impl Coordinates {
    pub fn teach(self, tool: ToolSpec) -> ToolSpec {
        match self {
            Self::Pixels => tool,
            Self::Grid => {
                let description = tool.description.replace(IN_PIXELS, "0 to 999 across its image");
                ToolSpec { description, ..tool }
            }
        }
    }
}

impl SentFrames {
    pub fn add(&mut self, result: &CallResult, is_a_zoom: bool) {
        let Some(id) = &result.frame_id else { return };
        if let Some(image) = result.image {
            self.images.truncate(REMEMBERED - 1);
            self.images.push_front((id.clone(), image.width, image.height));
        }
        if !is_a_zoom {
            self.newest = Some(id.clone());
        }
    }

    pub fn note_reply(&mut self) {
        self.newest_seen.clone_from(&self.newest);
    }

    pub fn parse(&self, arguments: &str, coordinates: Coordinates) -> Result<Action, CallError> {
        let mut action = parse_in_frame(arguments, self.newest_seen.as_deref())?;
        if coordinates == Coordinates::Grid {
            self.put_into_pixels(&mut action)?;
        }
        Ok(action)
    }

    fn put_into_pixels(&self, action: &mut Action) -> Parsed<()> {
        let (frame, aims) = match action {
            Action::Input { frame_id, input, .. } => (frame_id, input.gesture.aims_mut()),
            Action::Batch { frame_id: Some(frame_id), steps, .. } => {
                let inputs = steps.iter_mut().filter_map(|step| match &mut step.kind {
                    StepKind::Input(input) => Some(input),
                    _ => None,
                });
                (frame_id, inputs.flat_map(|input| input.gesture.aims_mut()).collect())
            }
            Action::Zoom { frame_id, corner, width, height } => {
                let last = Pixel { x: corner.x + *width - 1, y: corner.y + *height - 1 };
                let (first, last) = (self.pixel(frame_id, *corner)?, self.pixel(frame_id, last)?);
                (*corner, *width, *height) = (first, last.x - first.x + 1, last.y - first.y + 1);
                return Ok(());
            }
            _ => return Ok(()),
        };
        for aim in aims {
            if let Aim::Pixel(point) = aim {
                *point = self.pixel(frame, *point)?;
            }
        }
        Ok(())
    }

    /// The one at the middle of the grid's cell.
    fn pixel(&self, frame: &str, Pixel { x, y }: Pixel) -> Parsed<Pixel> {
        let number = frame.trim().trim_start_matches(['f', 'F']);
        let found = self.images.iter().find(|(id, ..)| id.get(1..) == Some(number));
        let (_, width, height) = found.ok_or_else(|| {
            ErrorCode::StaleState
                .because("you have no image of that frame; observe with show=image")
        })?;
        if x.max(y) >= GRID {
            return Err(invalid("a point runs from 0 to 999 across and down the image"));
        }
        let along = |at: u32, length: u32| (2 * at + 1) * length / (2 * GRID);
        Ok(Pixel { x: along(x, *width), y: along(y, *height) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::backend::Features;
    use crate::computer::{parse, spec};
    use crate::{Hash, ImageRef};
    use serde_json::{Value, json};

    fn sent(frames: &mut SentFrames, id: &str, is_a_zoom: bool) {
        let image = ImageRef { hash: Hash([0; 32]), width: 2000, height: 500, bytes: 1 };
        let (frame_id, image) = (Some(id.into()), Some(image));
        frames.add(&CallResult { frame_id, image, ..CallResult::default() }, is_a_zoom);
    }

    fn ours(mut arguments: Value) -> Result<Action, CallError> {
        arguments["frame_id"] = "f1".into();
        parse(&arguments.to_string())
    }

    #[test]
    fn no_frame_means_the_newest_that_the_model_has_seen_and_no_zoom() {
        let (mut frames, key) = (SentFrames::default(), json!({"action": "key", "key": "a"}));
        let read =
            |frames: &SentFrames, it: &Value| frames.parse(&it.to_string(), Coordinates::Pixels);
        assert!(read(&frames, &key).is_err());
        sent(&mut frames, "f1", false);
        sent(&mut frames, "f2", true);
        frames.note_reply();
        sent(&mut frames, "f3", false);
        assert_eq!(read(&frames, &key), ours(key.clone()));
        assert!(read(&frames, &json!({"action": "key", "key": "a", "app": "other"})).is_err());
    }

    #[test]
    fn a_point_of_the_grid_becomes_a_pixel_of_its_frame() {
        let mut frames = SentFrames::default();
        sent(&mut frames, "f1", false);
        frames.note_reply();
        let read = |it: Value| frames.parse(&it.to_string(), Coordinates::Grid);
        let drag = |x, y| json!({"action": "drag", "from": {"x": x, "y": y}, "to": 4});
        assert_eq!(read(drag(500, 999)), ours(drag(1001, 499)));
        let zoom = json!({"action": "zoom", "x": 1, "y": 0, "width": 1999, "height": 500});
        assert_eq!(read(json!({"action": "zoom", "region": [0, 0, 1000, 1000]})), ours(zoom));
        assert!(read(drag(1000, 5)).is_err());
        assert!(read(json!({"action": "click", "x": 5, "y": 5, "frame_id": "f9"})).is_err());
        for features in
            [Features::default(), Features::ALL, Features { only_pages: true, ..Features::ALL }]
        {
            assert!(Coordinates::Grid.teach(spec(features)).description.contains("0 to 999"));
        }
    }

    #[test]
    fn the_vendors_spellings_mean_what_ours_do() {
        let (at, end) = (json!({"x": 3, "y": 4}), json!({"x": 5, "y": 6}));
        for [theirs, own] in [
            [
                json!({"action": "double_click", "coordinate": [3, 4], "text": "ctrl+shift"}),
                json!({"action": "click", "x": 3, "y": 4, "click_count": 2, "modifiers": "ctrl+shift"}),
            ],
            [
                json!({"type": "click", "x": 3, "y": 4, "button": "wheel", "wait_for_previous": true}),
                json!({"action": "click", "x": 3, "y": 4, "button": "middle"}),
            ],
            [
                json!({"action": "mouse_move", "coordinate": "[3, 4]"}),
                json!({"action": "hover", "x": 3, "y": 4}),
            ],
            [json!({"action": "screenshot"}), json!({"action": "observe", "show": "image"})],
            [
                json!({"action": "scroll", "coordinate": [3, 4], "scroll_direction": "up", "scroll_amount": 2}),
                json!({"action": "scroll", "x": 3, "y": 4, "dy": -2}),
            ],
            [
                json!({"action": "left_click_drag", "start_coordinate": [3, 4], "coordinate": [5, 6]}),
                json!({"action": "drag", "from": at, "to": end}),
            ],
            [
                json!({"action": "drag", "path": [at, end, at]}),
                json!({"action": "drag", "from": at, "via": [end], "to": at}),
            ],
            [
                json!({"action": "keypress", "keys": ["CTRL", "S"]}),
                json!({"action": "key", "key": "ctrl+s"}),
            ],
            [
                json!({"action": "hold_key", "text": "a", "duration": 0.5}),
                json!({"action": "key", "key": "a", "hold_ms": 500}),
            ],
            [
                json!({"action": "type", "text": "a", "press_enter": true}),
                json!({"action": "type", "text": "a\n"}),
            ],
            [
                json!({"action": "wait", "duration": 2}),
                json!({"action": "wait", "duration_ms": 2000}),
            ],
        ] {
            assert_eq!(ours(theirs.clone()).unwrap(), ours(own).unwrap(), "{theirs}");
        }
        for unclear in [
            json!({"action": "left_click"}),
            json!({"action": "left_click", "coordinate": [3, 4], "x": 9, "y": 9}),
            json!({"action": "click", "x": 3, "y": 4, "text": "OK"}),
            json!({"action": "scroll", "x": 3, "y": 4, "scroll_y": 300}),
            json!({"action": "wait", "duration": 500}),
            json!({"action": "click", "x": 3, "y": 4, "safety_decision": {"decision": "require_confirmation"}}),
        ] {
            assert!(ours(unclear.clone()).is_err(), "{unclear}");
        }
    }
}
