//! How this terminal can show a picture.
//!
//! It is told from the environment. Asking the terminal would hold up the first frame, and its
//! reply would arrive among the person's keys.

use ratatui::style::Color;
use ratatui_image::picker::ProtocolType;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Graphics {
    /// None leaves pictures out.
    pub protocol: Option<ProtocolType>,
    true_colour: bool,
}

impl Graphics {
    pub fn detect(variable: impl Fn(&str) -> Option<String>) -> Self {
        use ProtocolType::{Halfblocks, Iterm2, Kitty, Sixel};
        let value = |name| variable(name).unwrap_or_default().to_lowercase();
        let (term, program) = (value("TERM"), value("TERM_PROGRAM"));
        // A multiplexer inherits the variables of a terminal whose protocol it does not pass on.
        let multiplexed = ["TMUX", "STY", "ZELLIJ"].iter().any(|name| !value(name).is_empty());
        let protocol = match value("AGENT_PICTURES").as_str() {
            _ if !value("NO_COLOR").is_empty() => None,
            "off" => None,
            "kitty" => Some(Kitty),
            "iterm2" => Some(Iterm2),
            "sixel" => Some(Sixel),
            "blocks" => Some(Halfblocks),
            _ if multiplexed => Some(Halfblocks),
            _ if term == "xterm-kitty" || term == "xterm-ghostty" => Some(Kitty),
            _ if program == "iterm.app" || program == "wezterm" => Some(Iterm2),
            _ if ["foot", "mlterm", "contour"].iter().any(|name| term.starts_with(name)) => {
                Some(Sixel)
            }
            _ => Some(Halfblocks),
        };
        Self { protocol, true_colour: matches!(value("COLORTERM").as_str(), "truecolor" | "24bit") }
    }

    /// The nearest colour that the terminal has.
    pub fn colour(self, [red, green, blue]: [u8; 3]) -> Color {
        if self.true_colour {
            return Color::Rgb(red, green, blue);
        }
        let (darkest, lightest) = (red.min(green).min(blue), red.max(green).max(blue));
        if lightest - darkest < 24 && (4..246).contains(&green) {
            return Color::Indexed(232 + (green.saturating_sub(3) / 10).min(23));
        }
        // The cube's levels are 0, 95, 135, 175, 215 and 255.
        let level = |value: u8| if value < 48 { 0 } else { (value.saturating_sub(35) / 40).max(1) };
        Color::Indexed(16 + 36 * level(red) + 6 * level(green) + level(blue))
    }
}

/// The pixels of one cell, if the terminal tells.
pub fn cell_size() -> Option<(u16, u16)> {
    let window = crossterm::terminal::window_size().ok()?;
    let size = (window.width.checked_div(window.columns)?, window.height.checked_div(window.rows)?);
    (size.0 > 0 && size.1 > 0).then_some(size)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn detect(variables: &[(&str, &str)]) -> Graphics {
        Graphics::detect(|name| Some(variables.iter().find(|(key, _)| *key == name)?.1.into()))
    }

    #[test]
    fn the_environment_picks_the_protocol() {
        let kitty = ("TERM", "xterm-kitty");
        assert_eq!(detect(&[kitty]).protocol, Some(ProtocolType::Kitty));
        assert_eq!(detect(&[kitty, ("TMUX", "/tmp/x")]).protocol, Some(ProtocolType::Halfblocks));
        assert_eq!(
            detect(&[kitty, ("AGENT_PICTURES", "Sixel")]).protocol,
            Some(ProtocolType::Sixel)
        );
        assert_eq!(detect(&[kitty, ("NO_COLOR", "1")]).protocol, None);
    }

    #[test]
    fn colours_fall_back_to_the_256() {
        let colours =
            [[0; 3], [255; 3], [128; 3], [255, 175, 0]].map(|rgb| detect(&[]).colour(rgb));
        assert_eq!(colours, [16, 231, 244, 214].map(Color::Indexed));
    }
}
