//! Shares the screen out, from the bottom up, and draws each part.

use super::app::{App, Overlay, TICK};
use super::pictures::Placement;
use super::theme::{ACCENT, DIM, PLAIN, STRONG};
use super::wrap::{Lines, fit, spread};
use super::{dashboard, footer, help, panel};
use agent_core::text::one_line;
use ratatui::Frame;
use ratatui::layout::{Margin, Rect, Size};
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;

const SPINNER: [&str; 10] = ["⠋ ", "⠙ ", "⠹ ", "⠸ ", "⠼ ", "⠴ ", "⠦ ", "⠧ ", "⠇ ", "⠏ "];
const PICTURE_ROWS: u16 = 18;
const WAITING_SHOWN: usize = 3;

pub fn draw(app: &mut App, frame: &mut Frame) {
    let mut free = frame.area();
    let (width, height) = (free.width, free.height);
    let footer = footer::line(&app.status, &app.transcript.tokens, width.into());
    frame.render_widget(footer, take(&mut free, 1));

    // A question has first call on the room, since it cannot be confirmed unless it shows whole.
    let asked = app.question.as_ref().map_or(0, |question| question.height(width, free.height));
    let draft = app.composer.height(width, (height / 3).max(3)).min(free.height - asked);
    if draft > 0 {
        let placeholder = match app.status.busy {
            true => "Type a message for after this turn",
            false => "Ask for something, or type / for commands",
        };
        let cursor = app.composer.draw(frame, take(&mut free, draft), placeholder);
        if app.question.is_none() && app.overlay.is_none() {
            frame.set_cursor_position(cursor);
        }
    }
    if let Some(question) = &mut app.question {
        question.draw(frame, take(&mut free, asked));
        let room =
            Size::new(width.saturating_sub(2), free.height.saturating_sub(1).min(PICTURE_ROWS));
        let picture =
            question.prompt.picture.and_then(|it| Some((it, app.pictures.size(&it, room)?)));
        if let Some((image, size)) = picture {
            let area = Rect { x: 1, width: size.width, ..take(&mut free, size.height) };
            app.pictures.draw(
                frame.buffer_mut(),
                area,
                Placement { image, size, skipped: 0, covered: false },
            );
        }
    } else if app.overlay.is_none() {
        let hints = app.composer.hint_rows(width.into(), usize::from(free.height) * 2 / 3);
        let area = take(&mut free, hints.len() as u16);
        frame.render_widget(Paragraph::new(hints), area);
    }

    let waiting = waiting(app, width.into());
    let below = take(&mut free, waiting.len() as u16 + 1);
    let overlaid = app.overlay.is_some() && app.question.is_none();
    let page = free.inner(Margin::new(u16::from(width > 40), 0));
    app.viewport.draw(frame.buffer_mut(), page, &app.transcript, &mut app.pictures, overlaid);
    let activity = activity(app, page.width.into());
    let below = Rect { x: page.x, width: page.width, ..below };
    frame.render_widget(Paragraph::new([vec![activity], waiting].concat()), below);

    if overlaid {
        overlay(app, frame, free);
    }
}

/// Cuts rows off the foot of `free`.
fn take(free: &mut Rect, rows: u16) -> Rect {
    let height = rows.min(free.height);
    free.height -= height;
    Rect { y: free.bottom(), height, ..*free }
}

fn overlay(app: &mut App, frame: &mut Frame, area: Rect) {
    let width = panel::overlay_width(area);
    match &mut app.overlay {
        Some(Overlay::Dashboard(pager)) => {
            let explanation = app.transcript.last_revocation();
            let text = dashboard::text(&app.status, explanation.as_deref(), width);
            pager.draw(frame, area, "Computer", "r revoke · Esc close", &text);
        }
        Some(Overlay::Help(pager)) => {
            pager.draw(frame, area, "Help", "Esc close", &help::text(width))
        }
        Some(Overlay::Sessions(picker)) => picker.draw(frame, area),
        None => {}
    }
}

fn activity(app: &App, width: usize) -> Line<'static> {
    let mut left = Vec::new();
    if app.about_to_quit {
        left.push(Span::styled("Press Ctrl+C again to leave", STRONG));
    } else if app.checking && app.busy_since.is_none() {
        left.push(Span::styled("Checking the backend…", DIM));
    } else if let Some(elapsed) = app.busy_since.map(|since| since.elapsed()) {
        let turn = (elapsed.as_millis() / TICK.as_millis()) as usize % SPINNER.len();
        left.extend(match app.question {
            Some(_) => [Span::styled("? ", ACCENT), Span::raw("Waiting for you")],
            None => [
                Span::styled(SPINNER[turn], ACCENT),
                Span::styled(format!("Working {} s", elapsed.as_secs()), PLAIN),
            ],
        });
        left.push(Span::styled(" · Esc to cancel", DIM));
        if let Some(reason) = &app.retrying {
            left.push(Span::styled(format!(" · Trying again: {reason}"), STRONG));
        }
    }
    let more = if app.viewport.is_following() { "" } else { "↓ more below (Ctrl+End)" };
    spread(&left, &[Span::styled(more, ACCENT)], width)
}

fn waiting(app: &App, width: usize) -> Lines {
    let row = |text: &String| {
        let text = one_line(&app.transcript.mask(text), width);
        fit(&[Span::styled(format!("  next: {text}"), DIM)], width.saturating_sub(2))
    };
    app.waiting.iter().take(WAITING_SHOWN).map(row).collect()
}

#[cfg(test)]
mod tests;
