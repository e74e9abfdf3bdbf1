//! One row of the timeline, with its screenshots, tree changes and output.

use super::markdown;
use crate::timeline::{CallView, Ending, Kind, Rail, Row, Shot, Tone};
use crate::words;
use agent_core::facts::Change;
use agent_core::text::{inert, one_line};
use agent_core::{Caller, SessionId};
use maud::{Markup, html};
use std::collections::HashMap;

/// This much of a command's output or of a tree's changes shows before it is opened.
const PREVIEW_LINES: usize = 12;

#[derive(Clone, Copy)]
pub enum Images {
    /// Once each, at the end of the file. The script puts them in place as they come into view.
    Embedded,
    Served,
}

/// How a row came to a page that mixes sessions.
#[derive(Clone, Copy)]
pub struct Found<'a> {
    pub session: SessionId,
    pub query: &'a str,
}

pub fn row(row: &Row, images: Images, from: Option<Found>) -> Markup {
    let page = from.map(|it| format!("./?session={}", it.session)).unwrap_or_default();
    let query = from.map(|it| it.query.trim().to_lowercase()).unwrap_or_default();
    let when = if from.is_some() { words::minute(row.time) } else { words::clock(row.time) };
    html! {
        li id={ "e" (row.seq) } class=(classes(row)) tabindex="-1" {
            a.when href={ (page) "#e" (row.seq) } title=(words::moment(row.time)) {
                span { "#" (row.seq) } time datetime=(words::timestamp(row.time)) { (when) }
            }
            div.body {
                div.line {
                    span.label { (one_line(&row.label, 40)) }
                    @if row.kind == Kind::Model {
                        div.text.prose { (markdown::render(&inert(&row.text))) }
                    } @else {
                        div.text { (inert(&row.text)) }
                    }
                    @if let Some(call) = &row.call { (verdict(call, &page)) }
                }
                @if let Some(call) = &row.call { (evidence(row, call, images, &query)) }
            }
        }
    }
}

/// The style sheet and the filters both go by these.
fn classes(row: &Row) -> String {
    let kind = match row.kind {
        Kind::Consent => "consent",
        Kind::Install => "consent install",
        Kind::Person => "message person",
        Kind::Model => "message model",
        Kind::Call => "call",
        Kind::Session => "session",
    };
    let tone = match row.tone {
        _ if row.call.as_ref().is_some_and(|call| call.failed_status().is_some()) => {
            Some("problem")
        }
        Tone::Plain => None,
        Tone::Quiet => Some("quiet"),
        Tone::Live => Some("live"),
        Tone::Good => Some("good"),
        Tone::Bad => Some("problem"),
    };
    let rail = match row.rail {
        Rail::Outside => None,
        Rail::Begins => Some("begins"),
        Rail::Inside => Some("inside"),
        Rail::Ends => Some("ends"),
    };
    let call = row.call.as_deref();
    let command = call.filter(|call| call.is_command).map(|_| "command");
    let step = call.and_then(|call| call.step_of).map(|_| "step");
    [Some(kind), tone, rail, command, step].into_iter().flatten().collect::<Vec<_>>().join(" ")
}

fn verdict(call: &CallView, page: &str) -> Markup {
    html! {
        div.facts {
            @match &call.caller {
                Caller::Model => {}
                Caller::Flow => span { "by a flow" },
                Caller::Outside(name) => span { "by the program " (one_line(name, 64)) },
            }
            @if let Some(number) = call.flow_row { span { "row " (number) } }
            @if let Some(effect) = call.effect_in_words() { span { (effect) } }
            @if let Some(took) = call.milliseconds { span { (words::duration(took)) } }
            @if let Some(seq) = call.grant { a href={ (page) "#e" (seq) } { "grant #" (seq) } }
            @if let Some(seq) = call.approval { a href={ (page) "#e" (seq) } { "approval #" (seq) } }
            span.ending { (call.failed_status().filter(|_| call.ending == Ending::Done).unwrap_or(call.ending.words())) }
        }
    }
}

fn evidence(row: &Row, call: &CallView, images: Images, query: &str) -> Markup {
    let seen =
        if row.label == "batch" { "What it saw after the steps below" } else { "What it saw" };
    let result = inert(&call.result);
    let preview: Vec<&str> = match call.is_command {
        true => result.lines().collect(),
        false => call.changes.iter().map(|(row, _)| &**row).collect(),
    };
    let found = preview.iter().position(|line| line.to_lowercase().contains(query));
    let first = found.filter(|at| *at >= PREVIEW_LINES).map_or(0, |at| at - PREVIEW_LINES / 2);
    let more = preview.len().saturating_sub(PREVIEW_LINES);
    let shown_whole = call.is_command && more == 0;
    html! {
        @if let Some(problem) = call.problem.as_deref().filter(|_| !call.is_command) {
            p.cause { (inert(problem)) }
        }
        @if !call.shots.is_empty() {
            div.shots { @for each in &call.shots { (shot(each, seen, images)) } }
        }
        @if !preview.is_empty() {
            @if first > 0 { p.quiet { "From line " (first + 1) } }
            pre.preview { (lines(call, preview.into_iter().skip(first).take(PREVIEW_LINES))) }
        }
        @if !(call.arguments.is_empty() && result.is_empty()) {
            details {
                summary {
                    @if more > 0 { (words::count(more as u64, "more line")) }
                    @else if shown_whole { "Arguments" }
                    @else { "Arguments and result" }
                }
                pre { (inert(&call.arguments)) }
                @if !shown_whole && !result.is_empty() { pre { (lines(call, result.lines())) } }
            }
        }
    }
}

/// With the rows of a tree's diff marked by how they changed.
fn lines<'a>(call: &CallView, lines: impl Iterator<Item = &'a str>) -> Markup {
    let changes: HashMap<_, _> = call.changes.iter().map(|(row, how)| (&**row, how)).collect();
    html! {
        @for line in lines {
            @match changes.get(line) {
                Some(Change::Added) => span.added { (inert(line)) "\n" },
                Some(Change::Removed) => span.removed { (inert(line)) "\n" },
                Some(Change::Changed) => span.changed { (inert(line)) "\n" },
                None => { (line) "\n" }
            }
        }
    }
}

fn shot(Shot { seq, image, marks }: &Shot, seen: &str, images: Images) -> Markup {
    let (embedded, served) = match images {
        Images::Embedded => (Some(image.hash.to_string()), None),
        Images::Served => (None, Some(format!("image?seq={seq}"))),
    };
    let caption = if marks.is_empty() { seen } else { "Where it acted" };
    let points = marks.iter().map(|(x, y)| format!("{x},{y}")).collect::<Vec<_>>().join(" ");
    let radius = (image.width.max(image.height) / 36).max(6);
    html! {
        figure {
            button.shot type="button" title="Zoom" {
                img width=(image.width) height=(image.height) alt="Screenshot" loading="lazy"
                    data-image=[embedded] src=[served];
                @if !marks.is_empty() {
                    svg viewBox={ "0 0 " (image.width) " " (image.height) } {
                        polyline points=(points) {}
                        @for (x, y) in marks {
                            circle.halo cx=(x) cy=(y) r=(radius) {}
                            circle.mark cx=(x) cy=(y) r=(radius) {}
                            circle.dot cx=(x) cy=(y) r=(radius / 6) {}
                        }
                    }
                }
            }
            figcaption { (caption) }
        }
    }
}
