//! What the host must know of each toolkit to start its apps, read its trees and place its windows.
//! No other file asks which toolkit an app has.
//!
//! What the elements mean, and how to operate them, is in `plugins/linux/src/quirks.rs`.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Toolkit {
    Gtk3,
    Gtk4,
    Chromium,
    Qt,
    Other,
}

pub(crate) struct Quirks {
    pub toolkit: Toolkit,
    /// What it calls itself on the bus.
    pub name: &'static str,
    /// It does not know where its windows are, so positions are asked for within the window.
    positions_are_relative: bool,
    /// It marks only its windows as showing. Anything else shows if it has a place.
    pub marks_only_windows: bool,
    /// Of a table's cells, only a place tells which are showing.
    pub cells_show_by_place: bool,
    /// A viewport says that it is not showing once it has scrolled by more than its own height.
    pub hides_scrolled_viewports: bool,
    /// A group or a dialog can scroll, which only its actions tell.
    pub scrolls_any_box: bool,
    /// It tells a closed list's choice only by the one item that is showing.
    pub shows_only_the_choice: bool,
    /// It takes the square of a container's size to list it.
    pub lists_slowly: bool,
    /// It gives a masked entry the role of any other, and its real text to whoever asks.
    pub disguises_passwords: bool,
    /// The items of its open menus do not say that they are showing.
    pub hides_open_menus: bool,
    /// Text beside an element's children is only in that element's own text.
    pub has_no_text_objects: bool,
    /// A box with no area or no look of its own denies showing, also if its contents show.
    pub hides_hollow_boxes: bool,
    /// The items of a menu that was once open go on saying that they are showing.
    pub shows_closed_menus: bool,
    /// An item is selected for as long as its menu is open.
    pub selects_open_menus: bool,
    /// It fetches each kind of fact from its pages when first asked, and meanwhile says there is none.
    pub fetches_on_demand: bool,
    /// It accepts a request to change a field's text, and does nothing.
    pub ignores_edits: bool,
    /// It puts U+FEFF after each character that takes two UTF-16 units.
    pads_wide_characters: bool,
    /// Lengths and offsets count UTF-16 units.
    counts_utf16: bool,
}

const PLAIN: Quirks = Quirks {
    toolkit: Toolkit::Other,
    name: "",
    positions_are_relative: false,
    marks_only_windows: false,
    cells_show_by_place: false,
    hides_scrolled_viewports: false,
    scrolls_any_box: false,
    shows_only_the_choice: false,
    lists_slowly: false,
    disguises_passwords: false,
    hides_open_menus: false,
    has_no_text_objects: false,
    hides_hollow_boxes: false,
    shows_closed_menus: false,
    selects_open_menus: false,
    fetches_on_demand: false,
    ignores_edits: false,
    pads_wide_characters: false,
    counts_utf16: false,
};

const KNOWN: &[Quirks] = &[
    Quirks {
        toolkit: Toolkit::Gtk3,
        name: "gtk",
        cells_show_by_place: true,
        hides_scrolled_viewports: true,
        lists_slowly: true,
        selects_open_menus: true,
        ..PLAIN
    },
    Quirks {
        toolkit: Toolkit::Gtk4,
        name: "GTK",
        positions_are_relative: true,
        marks_only_windows: true,
        disguises_passwords: true,
        ..PLAIN
    },
    Quirks {
        toolkit: Toolkit::Chromium,
        name: "Chromium",
        shows_only_the_choice: true,
        scrolls_any_box: true,
        ..PLAIN
    },
    // Firefox and Thunderbird.
    Quirks {
        name: "Gecko",
        has_no_text_objects: true,
        shows_only_the_choice: true,
        hides_hollow_boxes: true,
        shows_closed_menus: true,
        fetches_on_demand: true,
        ignores_edits: true,
        pads_wide_characters: true,
        ..PLAIN
    },
    // GTK 2.
    Quirks { name: "GAIL", cells_show_by_place: true, hides_open_menus: true, ..PLAIN },
    Quirks { toolkit: Toolkit::Qt, name: "Qt", counts_utf16: true, ..PLAIN },
];

/// The libraries that put a process on the accessibility bus.
pub(crate) const BRIDGES: [&str; 4] = ["libatk-bridge", "libgtk-4", "libQt5Gui", "libQt6Gui"];

/// GTK 4 leaves its shadow out, and Qt its title bar. Of the width and height that those add, this
/// much is on top.
#[cfg(target_os = "linux")]
pub(crate) fn trim_on_top(extra: (i64, i64)) -> i64 {
    const LOWEST_TITLE_BAR: i64 = 16;
    match extra {
        (28, 29) => 12,
        (122, 122) => 55,
        // The other three sides are alike.
        (wide, high) if high - wide >= LOWEST_TITLE_BAR => high - wide / 2,
        (_, high) => high / 2,
    }
}

/// These make Chromium, Firefox and Qt publish their trees.
pub(crate) const ACCESSIBILITY_ON: [&str; 4] = [
    "ACCESSIBILITY_ENABLED",
    "GNOME_ACCESSIBILITY",
    "QT_ACCESSIBILITY",
    "QT_LINUX_ACCESSIBILITY_ALWAYS_ON",
];

/// GTK 2 publishes a tree only with these modules. Later versions pass them over.
pub(crate) const GTK_MODULES: (&str, &str) = ("GTK_MODULES", "gail:atk-bridge");

/// These keep GTK from publishing its trees.
pub(crate) const ACCESSIBILITY_OFF: [&str; 2] = ["NO_AT_BRIDGE", "GTK_A11Y"];

/// Parts of the names of programs built on Chromium, which leave pages out of the tree unless told.
const CHROMIUM: [&str; 7] = ["chrom", "brave", "edge", "vivaldi", "opera", "electron", "codium"];

#[cfg(target_os = "linux")]
pub(crate) const ON_A_PRIVATE_DESKTOP: [(&str, &str); 5] = [
    ("GDK_BACKEND", "x11"),
    // With no GPU, GTK 4's own renderer leaves an animated app no time to publish its tree.
    ("GSK_RENDERER", "cairo"),
    ("QT_QPA_PLATFORM", "xcb"),
    ("ACCESSIBILITY_ENABLED", "1"),
    ("QT_LINUX_ACCESSIBILITY_ALWAYS_ON", "1"),
];

/// The argument without which this program would leave something out of its tree.
pub(crate) fn accessibility_flag(program: &str) -> Option<&'static str> {
    let is_chromium = program == "code"
        || program.split('-').any(|word| CHROMIUM.iter().any(|part| word.starts_with(part)));
    is_chromium.then_some("--force-renderer-accessibility")
}

impl Quirks {
    pub fn named(name: &str) -> &'static Self {
        KNOWN.iter().find(|quirks| quirks.name == name).unwrap_or(&PLAIN)
    }

    /// AT-SPI's number for the coordinates to ask for.
    pub fn coordinates(&self) -> u32 {
        const SCREEN: u32 = 0;
        const WINDOW: u32 = 1;
        if self.positions_are_relative { WINDOW } else { SCREEN }
    }

    pub fn unpadded(&self, text: String) -> String {
        if self.pads_wide_characters { text.replace('\u{feff}', "") } else { text }
    }

    /// The length to give with inserted text, and how far that moves the cursor.
    pub fn measure(&self, text: &str) -> (usize, usize) {
        if self.counts_utf16 {
            let units = text.encode_utf16().count();
            return (units, units);
        }
        (text.len(), text.chars().count())
    }
}
