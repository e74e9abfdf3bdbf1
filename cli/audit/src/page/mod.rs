//! The timeline as HTML: the one renderer behind `--html` and `agent web`.

mod export;
mod markdown;
mod rows;

pub use export::export;
pub(crate) use rows::{Found, Images, row};

use crate::timeline::{Ending, Kind, Row, Span};
use crate::{Timeline, words};
use agent_core::Seq;
use agent_core::text::{inert, one_line};
use maud::{DOCTYPE, Markup, PreEscaped, html};

const STYLE: &str = include_str!("style.css");
const SCRIPT: &str = include_str!("page.js");
pub(crate) const SERVED_SCRIPT: &str = include_str!("served.js");
const MOST_NAMED: usize = 12;

/// A whole page. It runs only our scripts and style, and loads only what `sources` allows.
pub(crate) fn document(
    title: &str,
    nonce: &str,
    sources: &str,
    more_script: &str,
    body: Markup,
) -> Markup {
    let policy = format!(
        "default-src 'none'; base-uri 'none'; script-src 'nonce-{nonce}'; \
         style-src 'nonce-{nonce}'; {sources}"
    );
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(policy);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (one_line(title, 80)) " · agent" }
                link rel="icon" href="data:,";
                style nonce=(nonce) { (PreEscaped(STYLE)) }
            }
            body {
                (body)
                dialog #zoom {}
                script nonce=(nonce) { (PreEscaped(SCRIPT)) (PreEscaped(more_script)) }
            }
        }
    }
}

pub(crate) fn masthead(controls: Markup) -> Markup {
    html! {
        header.masthead {
            span.brand { "agent" }
            (controls)
            button #theme type="button" title="Switch between light and dark" { "Theme" }
        }
    }
}

pub(crate) fn title(timeline: &Timeline) -> String {
    match (timeline.title(), &timeline.summary) {
        (Some(title), _) => one_line(title, 140),
        (None, Some(session)) => format!("Session {}", session.id),
        (None, None) => "No session yet".into(),
    }
}

pub(crate) fn session(timeline: &Timeline, images: Images) -> Markup {
    html! {
        section #summary { (summary(timeline)) }
        (toolbar())
        ol #rows .rows {
            @for each in &timeline.rows { (row(each, images, None)) }
        }
        p #nothing .quiet hidden { "Nothing matches." }
    }
}

fn summary(timeline: &Timeline) -> Markup {
    let declined = |row: &&Row| row.kind == Kind::Consent && row.label == "declined";
    html! {
        h1 { (title(timeline)) }
        @if let Some(session) = &timeline.summary {
            p.quiet {
                "Session " code { (session.id) } " · " (words::moment(session.created))
                " · in " (words::surface(session.surface))
                @if timeline.open { " · " strong.live { "open now" } }
                @if session.forgotten { " · its content was forgotten" }
            }
        }
        @if let Some(path) = &timeline.damaged {
            p.alert {
                (inert(&path.display().to_string()))
                " is missing or damaged, so some content cannot be shown."
            }
        }
        div.grants {
            @for span in &timeline.spans { (grant(timeline, span)) }
            @if timeline.spans.is_empty() {
                p.grant.none { "No access to a desktop or a shell was given." }
            }
        }
        dl.totals {
            div { dt { "Ran" } dd { (timeline.tally.sentence()) } }
            (named("Refused", timeline.calls(Ending::is_refused)))
            (named("Uncertain", timeline.calls(Ending::is_uncertain)))
            (named("Declined", timeline.rows.iter().filter(declined)))
        }
    }
}

fn grant(timeline: &Timeline, span: &Span) -> Markup {
    let live = span.end.is_none() && timeline.open;
    html! {
        article.grant.on[live] {
            h2 { (link(span.seq)) " " (inert(&words::grant(&span.grant))) }
            dl {
                dt { "Given by" } dd { (words::giver(&span.grant)) }
                dt { "From" } dd { (words::moment(span.time)) }
                dt { "Ended" } dd { (span.ending(timeline.open)) }
                dt { "Ran" } dd { (span.calls()) }
            }
            (bar(timeline, span))
        }
    }
}

/// The grant's stretch of the session, with a tick for each call under it. The axis counts rows,
/// since idle hours would squeeze the work into a sliver.
fn bar(timeline: &Timeline, span: &Span) -> Markup {
    let rows = &timeline.rows;
    let place = |seq| rows.partition_point(|row| row.seq < seq);
    let end = span.end.as_ref().and_then(|end| end.seq).map_or(rows.len(), |seq| place(seq) + 1);
    let ticks = |done: bool| -> String {
        let calls = rows.iter().enumerate().filter_map(|(at, row)| Some((at, row.call.as_ref()?)));
        calls
            .filter(|(_, call)| call.grant == Some(span.seq))
            .filter(|(_, call)| (call.ending == Ending::Done) == done)
            .map(|(at, _)| format!("M{at}.5 2v6"))
            .collect()
    };
    html! {
        svg.bar viewBox={ "0 0 " (rows.len()) " 10" } preserveAspectRatio="none" aria-hidden="true" {
            rect x=(place(span.seq)) width=(end.saturating_sub(place(span.seq))) height="10" {}
            path d=(ticks(true)) {}
            path.bad d=(ticks(false)) {}
        }
    }
}

fn named<'a>(name: &str, rows: impl Iterator<Item = &'a Row>) -> Markup {
    let rows: Vec<&Row> = rows.collect();
    html! {
        div.bad[!rows.is_empty()] {
            dt { (name) }
            dd {
                @if rows.is_empty() { "none" } @else { (rows.len()) ":" }
                @for row in rows.iter().take(MOST_NAMED) { " " (link(row.seq)) }
                @if rows.len() > MOST_NAMED { " …" }
            }
        }
    }
}

fn link(seq: Seq) -> Markup {
    html! { a href={ "#e" (seq) } { "#" (seq) } }
}

fn toolbar() -> Markup {
    let filters = [
        ("", "All"),
        ("consent", "Consent"),
        ("message", "Messages"),
        ("call", "Calls"),
        ("command", "Commands"),
        ("problem", "Problems"),
    ];
    html! {
        div #toolbar {
            div.filters role="group" aria-label="Show" {
                @for (tag, name) in filters {
                    button type="button" data-filter=(tag) aria-pressed=(tag.is_empty()) { (name) }
                }
            }
            input #find type="search" placeholder="Find" aria-label="Find in the timeline";
            span.keys {
                kbd { "j" } kbd { "k" } " step " kbd { "o" } " open " kbd { "z" } " zoom "
                kbd { "/" } " find"
            }
        }
    }
}
