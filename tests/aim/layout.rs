//! A window's parts, drawn from a seed. Each toolkit builds the same ones.

use fastrand::Rng;
use serde_json::{Value, json};

/// As in `apps/stage.py`.
pub const SIZE: (i32, i32) = (640, 440);
pub const SCALES: [f64; 3] = [1.0, 1.25, 2.0];
const COLUMN: i32 = 200;
const LINE: i32 = 40;
/// Longer than the product waits for an app that shows no sign of work.
const SLOW_MS: u32 = 400;

const THINGS: &str = "Apples Anvil Basket Beans Bread Broom Candle Cheese Clock Cocoa Dates Drum \
    Easel Fennel Figs Flute Garlic Gloves Hammer Honey Ink Jam Kettle Kite Ladder Lamp Lemons Maps \
    Melon Nails Nuts Oats Olives Paint Pears Pepper Quilt Radish Rice Rope Salt Soap Spoon Tea Tent \
    Twine Urn Vase Wax Wheat Wool Yarn Yeast Zinc Barley Chalk Fork Glue Leeks Mint Plums Sieve";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Button,
    Check,
    Entry,
    /// A field of several lines.
    Area,
    Spin,
    Label,
    Group,
    /// A scroll box of other parts.
    Pane,
    /// The toolkit's own list of items, under a header where it has one.
    List,
    Item,
    Tabs,
    Tab,
    /// A layer that takes the clicks on it.
    Cover,
    /// An empty layer that lets clicks through.
    Glass,
    /// The toolkit's own modal dialog.
    Dialog,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Guard {
    None,
    Disabled,
    ReadOnly,
    /// It says that it can be edited, and ignores every edit.
    Locked,
}

#[derive(Clone, Debug)]
pub struct Part {
    /// Its position in the layout.
    pub id: usize,
    pub parent: Option<usize>,
    pub kind: Kind,
    pub name: String,
    pub guard: Guard,
    /// Left, top, width and height within its parent.
    rect: [i32; 4],
}

pub struct Layout {
    pub seed: u64,
    /// From the bottom to the top.
    pub parts: Vec<Part>,
    /// The parts from here on are a modal layer or a dialog, which comes and goes.
    pub modal: usize,
    /// How long the app hangs at each input.
    pub delay_ms: u32,
}

pub fn scale_of(seed: u64) -> f64 {
    SCALES[seed as usize % SCALES.len()]
}

impl Layout {
    pub fn new(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let mut names: Vec<_> = THINGS.split_whitespace().collect();
        random.shuffle(&mut names);
        let mut builder = Builder { random, names, parts: Vec::new() };
        let mut blocks: [fn(&mut Builder, i32, i32) -> i32; 6] = [
            Builder::pane,
            Builder::list,
            Builder::twins,
            Builder::tabs,
            Builder::overlapping,
            Builder::fields,
        ];
        builder.random.shuffle(&mut blocks);
        for (column, block) in (0..3).zip(blocks) {
            let (x, y) = (8 + column * (COLUMN + 8), builder.random.i32(24..90));
            let below = y + block(&mut builder, x, y);
            // Whatever is aimed past the end of the block lands here.
            builder.control(None, [x, below, COLUMN, LINE]);
        }
        builder.layers();
        let modal = builder.parts.len();
        builder.modal();
        let delay_ms = if builder.random.u8(..10) == 0 { SLOW_MS } else { 0 };
        Self { seed, parts: builder.parts, modal, delay_ms }
    }

    /// The pane or list that a part is, or is in.
    pub fn scroller_of(&self, part: usize) -> Option<usize> {
        let scrolls = |id: &usize| matches!(self.parts[*id].kind, Kind::Pane | Kind::List);
        Some(part).filter(scrolls).or(self.parts[part].parent.filter(scrolls))
    }

    pub fn children(&self, parent: usize) -> impl Iterator<Item = &Part> {
        self.parts.iter().filter(move |part| part.parent == Some(parent))
    }

    pub fn has_a_twin(&self, part: &Part) -> bool {
        self.parts.iter().any(|other| other.id != part.id && other.name == part.name)
    }
}

impl Part {
    pub fn to_json(&self) -> Value {
        let word = |it: &dyn std::fmt::Debug| format!("{it:?}").to_lowercase();
        json!({
            "id": self.id, "parent": self.parent, "kind": word(&self.kind), "name": self.name,
            "guard": word(&self.guard), "rect": self.rect, "text": "red green blue",
        })
    }
}

struct Builder {
    random: Rng,
    names: Vec<&'static str>,
    parts: Vec<Part>,
}

/// Each block is put at a point, and gives its height.
impl Builder {
    fn add(&mut self, kind: Kind, parent: Option<usize>, rect: [i32; 4]) -> usize {
        let (id, name) = (self.parts.len(), self.names.pop().expect("enough names").into());
        self.parts.push(Part { id, parent, kind, name, guard: Guard::None, rect });
        id
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn control(&mut self, parent: Option<usize>, rect: [i32; 4]) {
        use Kind::{Button, Check, Entry, Spin};
        let kind = self.pick(&[Button, Button, Button, Check, Entry, Entry, Spin]);
        let id = self.add(kind, parent, rect);
        self.parts[id].guard = match (kind, self.random.u8(..12)) {
            (_, 0) => Guard::Disabled,
            (Entry, 1) => Guard::ReadOnly,
            (Entry, 2) => Guard::Locked,
            _ => Guard::None,
        };
    }

    fn pane(&mut self, x: i32, y: i32) -> i32 {
        let height = self.pick(&[90, 125, 145]);
        let pane = Some(self.add(Kind::Pane, None, [x, y, COLUMN, height]));
        let is_mixed = self.random.bool();
        for row in 0..self.random.i32(6..10) {
            let rect = [0, row * LINE, COLUMN - 24, LINE];
            if is_mixed {
                self.control(pane, rect);
            } else {
                self.add(Kind::Button, pane, rect);
            }
        }
        height
    }

    fn list(&mut self, x: i32, y: i32) -> i32 {
        let height = self.pick(&[100, 125, 145]);
        let list = Some(self.add(Kind::List, None, [x, y, COLUMN, height]));
        for row in 0..self.random.i32(8..13) {
            self.add(Kind::Item, list, [0, row * 28, COLUMN - 24, 28]);
        }
        height
    }

    fn twins(&mut self, x: i32, y: i32) -> i32 {
        let (kind, height) = (self.pick(&[Kind::Button, Kind::Check, Kind::Entry]), LINE + 12);
        let [first, second] = [0, height].map(|down| {
            let group = self.add(Kind::Group, None, [x, y + down, COLUMN, height]);
            self.add(kind, Some(group), [4, 4, COLUMN - 12, LINE])
        });
        self.parts[second].name = self.parts[first].name.clone();
        2 * height
    }

    fn tabs(&mut self, x: i32, y: i32) -> i32 {
        let tabs = Some(self.add(Kind::Tabs, None, [x, y, COLUMN, 60]));
        for tab in 0..2 {
            self.add(Kind::Tab, tabs, [tab * 90, 0, 90, 30]);
        }
        60
    }

    /// The second lies over the middle of the first.
    fn overlapping(&mut self, x: i32, y: i32) -> i32 {
        self.control(None, [x, y, COLUMN, LINE]);
        let (right, down) = (self.random.i32(40..80), self.random.i32(-4..12));
        self.add(Kind::Button, None, [x + right, y + down, 120, LINE]);
        LINE + 12
    }

    fn fields(&mut self, x: i32, y: i32) -> i32 {
        self.add(Kind::Entry, None, [x, y, COLUMN, LINE]);
        self.add(Kind::Area, None, [x, y + LINE, COLUMN, 110]);
        LINE + 110
    }

    fn layers(&mut self) {
        for _ in 0..self.random.u8(..3) {
            let (width, height) = (self.random.i32(130..280), self.random.i32(70..110));
            let (x, y) = (self.random.i32(0..SIZE.0 - width), self.random.i32(24..200));
            let cover = self.add(Kind::Cover, None, [x, y, width, height]);
            self.notice(cover, 4, 2);
        }
        if self.random.u8(..4) == 0 {
            self.add(Kind::Glass, None, [0, 0, SIZE.0, SIZE.1]);
        }
    }

    fn modal(&mut self) {
        let (x, y) = (self.random.i32(0..400), self.random.i32(24..300));
        if self.random.bool() {
            let layer = self.add(Kind::Cover, None, [0, 0, SIZE.0, SIZE.1]);
            self.notice(layer, x, y);
        } else {
            let dialog = self.add(Kind::Dialog, None, [x, y, 220, 100]);
            self.notice(dialog, 4, 2);
        }
    }

    fn notice(&mut self, parent: usize, x: i32, y: i32) {
        self.add(Kind::Label, Some(parent), [x, y, 110, 22]);
        self.add(Kind::Button, Some(parent), [x, y + 24, 110, LINE]);
    }
}
