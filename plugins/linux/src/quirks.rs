//! How each toolkit departs from what AT-SPI promises. No other file asks which toolkit an app has.
//!
//! What the host must know to read a tree at all is in `host/desktop/src/quirks.rs`.

use agent_plugin_kit::atspi::{Application, Toolkit};
use agent_plugin_kit::atspi_hits;
use agent_plugin_kit::types::Settle;
use std::time::Duration;

pub struct Quirks {
    // Places.
    /// Its positions are relative to the window, on X11 too.
    pub positions_are_relative: bool,
    /// The scales that it can draw at are multiples of this.
    pub scale_step: f64,
    /// It marks only its windows as showing.
    pub marks_only_windows: bool,
    /// Its menus are frames with no name, which say that they are showing also when closed. What
    /// lies under one can pass for it.
    pub has_phantom_menus: bool,
    /// Some of its versions add the window's shadow to the places in a popover.
    pub misplaces_popovers: bool,
    /// It shows web pages. They can say what is on top at a point, and scroll to an exact place.
    pub has_pages: bool,
    /// A page's positions are in pixels, while its own are scaled.
    pub pages_count_pixels: bool,
    /// Its elements' boxes are scaled, but the points that it is given and its runs of text are not.
    pub points_count_pixels: bool,
    /// A page first answers with a guess of what is at a point. Otherwise the window knows at once.
    pub pages_guess: bool,
    /// It is itself made like a page: its boxes listen for clicks on their contents, and those
    /// that are folded away say that they are showing.
    pub is_made_of_markup: bool,
    /// A window can say what is on top at a point. Its boxes leave out borders and padding.
    pub picks_at_points: bool,
    /// Nothing shows outside its parent, and a scroll area has no role of its own.
    pub clips_all_children: bool,
    /// How much of a spin button's width its arrows take.
    pub spin_arrows: f64,
    /// Only the display says that a dialog of its is modal.
    pub hides_modality: bool,
    /// It makes new objects for a tree's cells each time that they are listed.
    pub remakes_tree_cells: bool,
    /// It lists a container's children in the order of their making.
    pub lists_by_age: bool,
    /// Its content comes after its frame, or never. This says how to turn it on.
    pub content_advice: Option<&'static str>,

    // Names.
    /// It names a combo box after its choice, so a label says more.
    pub names_combo_by_choice: bool,
    /// It names a field that has no label of its own after the group that it is in.
    pub names_fields_by_group: bool,
    /// A tab's name keeps the `_` of its mnemonic.
    pub keeps_mnemonics: bool,
    /// Whether a name is one that it made up for a widget that has none.
    pub is_placeholder: fn(&str) -> bool,
    /// What follows this in a tab's name changes from one look to the next.
    pub tab_name_ends_at: Option<&'static str>,

    // Input.
    /// Text offsets count UTF-16 units, and not characters.
    pub counts_utf16: bool,
    /// A cell's or an item's action only flips whether it is selected, and a cell takes only keys.
    pub items_only_select: bool,
    /// To activate a field is to focus it. Elsewhere it is to press Enter in it.
    pub activation_focuses: bool,
    /// A spin button takes only keys.
    pub numbers_are_typed: bool,
    /// A one-line field checks only typed text, and tells its app only of that.
    pub checks_only_typed_text: bool,
    /// On Wayland it can miss Shift while a list of suggestions is open.
    pub suggestions_drop_shift: bool,
    /// Selecting text may leave the cursor, where keys go, as it was.
    pub selects_without_the_cursor: bool,
    /// Some of its versions take no request to select text or to move the cursor.
    pub may_refuse_selections: bool,
    /// To toggle a button is not to click it, and many apps listen only for the click.
    pub toggles_without_a_click: bool,
    /// A menu stays open after the action of one of its items, and swallows the next click.
    pub menus_outlast_actions: bool,
    /// It keeps its menu bar hidden until this is pressed.
    pub key_for_the_menu_bar: Option<&'static str>,
    pub choosing: Choosing,

    // Scrolling.
    /// Only that a box takes the focus suggests that it scrolls.
    pub panes_only_take_focus: bool,
    /// It counts a point to scroll to from the pane's corner, as if that were the page's.
    pub scrolls_from_the_pane: bool,
    pub bars_count_pixels: bool,
    /// A list or a table scrolls by itself, and does not publish its bars.
    pub lists_hide_their_bars: bool,
    /// How far one step of the wheel goes, given the length of the pane and that of its rows.
    pub wheel_step: fn(f64, Option<f64>) -> f64,

    // Timing.
    /// Whatever changes in it is drawn within a frame, or sends an event from its own object.
    pub draws_each_change: bool,
    /// It hears of a page's changes from another process, some frames later.
    pub reports_late: bool,
    /// It can take this long to publish where things have moved, and sends no event when it does.
    pub places_trail_by: Duration,
    /// After Enter it shows a button as pressed for this long, in silence, before it acts on it.
    pub shown_as_pressed: Option<Duration>,
    /// It ignores a click this soon after a dialog of its own has appeared.
    pub dialog_ignores_clicks: Option<Duration>,
    /// Until a server answers, this tooltip of its Reload button is the only sign of the request.
    pub loading_tooltip: Option<&'static str>,
}

/// How a closed combo box is made to take a choice.
#[derive(PartialEq, Eq)]
pub enum Choosing {
    OnTheChoice,
    ByPosition,
    /// Its list can be made to select a choice, which the combo box then does not take.
    Never,
}

const PLAIN: Quirks = Quirks {
    positions_are_relative: false,
    scale_step: 0.25,
    marks_only_windows: false,
    has_phantom_menus: false,
    misplaces_popovers: false,
    has_pages: false,
    pages_count_pixels: false,
    points_count_pixels: false,
    pages_guess: false,
    is_made_of_markup: false,
    picks_at_points: false,
    clips_all_children: false,
    spin_arrows: 24.0,
    hides_modality: false,
    remakes_tree_cells: false,
    lists_by_age: false,
    content_advice: None,
    names_combo_by_choice: false,
    names_fields_by_group: false,
    keeps_mnemonics: false,
    is_placeholder: |_| false,
    tab_name_ends_at: None,
    counts_utf16: false,
    items_only_select: false,
    activation_focuses: false,
    numbers_are_typed: false,
    checks_only_typed_text: false,
    suggestions_drop_shift: false,
    selects_without_the_cursor: false,
    may_refuse_selections: false,
    toggles_without_a_click: false,
    menus_outlast_actions: false,
    key_for_the_menu_bar: None,
    choosing: Choosing::OnTheChoice,
    panes_only_take_focus: false,
    scrolls_from_the_pane: false,
    bars_count_pixels: false,
    lists_hide_their_bars: false,
    wheel_step: |_, _| 70.0,
    draws_each_change: false,
    reports_late: false,
    places_trail_by: Duration::ZERO,
    shown_as_pressed: None,
    dialog_ignores_clicks: None,
    loading_tooltip: None,
};

const GTK: Quirks = Quirks {
    scale_step: 1.0,
    spin_arrows: 76.0,
    lists_by_age: true,
    bars_count_pixels: true,
    wheel_step: |pane, _| pane.powf(2.0 / 3.0),
    shown_as_pressed: Some(Duration::from_millis(255)),
    ..PLAIN
};

const GTK3: Quirks = Quirks {
    names_combo_by_choice: true,
    choosing: Choosing::ByPosition,
    draws_each_change: true,
    ..GTK
};

const GTK4: Quirks = Quirks {
    positions_are_relative: true,
    marks_only_windows: true,
    picks_at_points: true,
    keeps_mnemonics: true,
    may_refuse_selections: true,
    misplaces_popovers: true,
    is_placeholder: is_a_widget_type,
    ..GTK
};

const QT: Quirks = Quirks {
    clips_all_children: true,
    hides_modality: true,
    suggestions_drop_shift: true,
    draws_each_change: true,
    remakes_tree_cells: true,
    lists_hide_their_bars: true,
    wheel_step: |_, row| 3.0 * row.unwrap_or(20.0),
    names_combo_by_choice: true,
    names_fields_by_group: true,
    counts_utf16: true,
    items_only_select: true,
    checks_only_typed_text: true,
    selects_without_the_cursor: true,
    toggles_without_a_click: true,
    menus_outlast_actions: true,
    choosing: Choosing::Never,
    ..PLAIN
};

const CHROMIUM: Quirks = Quirks {
    has_phantom_menus: true,
    has_pages: true,
    pages_count_pixels: true,
    pages_guess: true,
    scrolls_from_the_pane: true,
    content_advice: Some(
        "Chromium and apps built on it show their content only if they were started with \
         --force-renderer-accessibility and ACCESSIBILITY_ENABLED=1, as open does",
    ),
    tab_name_ends_at: Some(" - Memory usage - "),
    activation_focuses: true,
    numbers_are_typed: true,
    wheel_step: |_, _| 120.0,
    reports_late: true,
    places_trail_by: Duration::from_millis(800),
    dialog_ignores_clicks: Some(Duration::from_millis(550)),
    loading_tooltip: Some("Stop loading this page"),
    ..PLAIN
};

/// Firefox and Thunderbird.
const GECKO: Quirks = Quirks {
    has_pages: true,
    points_count_pixels: true,
    is_made_of_markup: true,
    counts_utf16: true,
    items_only_select: true,
    numbers_are_typed: true,
    choosing: Choosing::Never,
    menus_outlast_actions: true,
    key_for_the_menu_bar: Some("Alt_L"),
    panes_only_take_focus: true,
    wheel_step: |pane, _| pane.min(120.0),
    reports_late: true,
    places_trail_by: Duration::from_millis(300),
    ..PLAIN
};

/// After any turn of the wheel. A page glides on, and Chromium tells of that only every 150 ms.
pub const GLIDING: Settle = Settle { first_ms: 320, quiet_ms: 200, cap_ms: 1500 };

/// Actions that say nothing of an element, since Chromium lists them on everything.
pub const BOILERPLATE: [&str; 3] = ["doDefault", "showContextMenu", "clickAncestor"];

impl Quirks {
    pub fn of(toolkit: Toolkit) -> &'static Self {
        match toolkit {
            Toolkit::Gtk3 => &GTK3,
            Toolkit::Gtk4 => &GTK4,
            Toolkit::Qt => &QT,
            Toolkit::Chromium => &CHROMIUM,
            Toolkit::Other => &PLAIN,
        }
    }

    pub fn of_running(app: &Application) -> &'static Self {
        let frame = app.frames.first().filter(|_| app.toolkit == Toolkit::Other);
        match frame.and_then(|frame| atspi_hits::toolkit_name(&frame.object).ok()).as_deref() {
            Some("Gecko") => &GECKO,
            _ => Self::of(app.toolkit),
        }
    }

    /// A guess, for an app that publishes no tree and so does not name its toolkit.
    pub fn of_app(id: &str) -> &'static Self {
        if id.contains("chrom") { &CHROMIUM } else { &PLAIN }
    }
}

fn is_a_widget_type(name: &str) -> bool {
    let rest = ["Gtk", "Adw"].into_iter().find_map(|library| name.strip_prefix(library));
    matches!(name, "Tab" | "Tab list")
        || rest.is_some_and(|rest| rest.starts_with(char::is_uppercase) && !rest.contains(' '))
}
