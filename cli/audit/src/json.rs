//! The JSON views, each value on one line. The names here are public interface; `docs/record.md` lists them.

use crate::words::timestamp;
use crate::{Allowed, History, Listed, Timeline};
use agent_core::redact::Redactor;
use agent_core::text::json_line as line;
use agent_core::{
    AskBefore, CallRequest, Caller, Confinement, Content, Detail, Event, Grant, Install, Outcome,
    Place, Record, SavedChoice, Terms,
};
use agent_store::{Fault, Verified};
use serde_json::{Value, json};

/// Without the newline. `redactor` must have been given this record and all the earlier ones.
pub fn json_line(record: &Record, redactor: &Redactor) -> String {
    line(&object(&redactor.redact(record)))
}

pub fn events(history: &History) -> impl Iterator<Item = String> {
    let redactor = Redactor::of(&history.records);
    history.records.iter().map(move |record| json_line(record, &redactor))
}

/// Only consent, with the number of `calls` under each grant.
pub fn grants(history: &History, timeline: &Timeline) -> impl Iterator<Item = String> {
    let redactor = Redactor::of(&history.records);
    history.records.iter().filter(|record| timeline.is_consent(record.seq)).map(move |record| {
        let span = timeline.spans.iter().find(|span| span.seq == record.seq);
        let calls = span.map(|span| json!({ "calls": span.tally.ran() + span.tally.refused }));
        line(&merged([object(&redactor.redact(record)), calls.unwrap_or_default()]))
    })
}

pub fn allowed(Allowed { seq, time, session, consent }: &Allowed) -> String {
    let live = consent.live.iter();
    let grants = live.map(|live| merged([json!({ "seq": live.seq }), grant(&live.grant)]));
    line(&json!({
        "seq": seq,
        "time": timestamp(*time),
        "session": session.map(|id| id.to_string()),
        "grants": grants.collect::<Value>(),
        "shared": consent.shared,
        "plan": consent.plan,
        "saved": choice(&consent.choice),
    }))
}

pub fn verdict(verdict: &Result<Verified, Fault>) -> String {
    line(&match verdict {
        Ok(Verified { events, sessions, calls, contents, head, head_found_at }) => json!({
            "ok": true,
            "events": events,
            "sessions": sessions,
            "calls": calls,
            "contents": contents,
            "head": head.to_string(),
            "head_found_at": head_found_at,
        }),
        Err(Fault { seq, session, problem }) => json!({
            "ok": false,
            "seq": seq,
            "session": session.map(|id| id.to_string()),
            "problem": problem,
        }),
    })
}

pub fn sessions(sessions: &[Listed]) -> String {
    let session = |Listed { summary, title, bytes, open }: &Listed| {
        json!({
            "id": summary.id.to_string(),
            "surface": summary.surface,
            "created": timestamp(summary.created),
            "updated": timestamp(summary.updated),
            "title": title,
            "calls": summary.calls,
            "saved": choice(&summary.choice),
            "open": open,
            "forgotten": summary.forgotten,
            "bytes": bytes,
        })
    };
    line(&sessions.iter().map(session).collect())
}

fn choice(choice: &SavedChoice) -> &'static str {
    match choice {
        SavedChoice::Unset => "unset",
        SavedChoice::On(_) => "on",
        SavedChoice::Off(_) => "off",
    }
}

fn object(record: &Record) -> Value {
    let (kind, fields) = event(&record.event);
    let head = json!({
        "seq": record.seq,
        "time": timestamp(record.time),
        "session": record.session.map(|id| id.to_string()),
        "type": kind,
    });
    merged([head, fields, content(&record.content)])
}

fn event(event: &Event) -> (&'static str, Value) {
    match event {
        Event::SessionCreated { surface } => ("session_created", json!({ "surface": surface })),
        Event::SessionOpened { surface } => ("session_opened", json!({ "surface": surface })),
        Event::SessionForgotten => ("session_forgotten", json!({})),
        Event::SwitchedOn { default } => {
            let name = json!({ "default": default.as_ref().map(place_name) });
            ("switched_on", merged([name, default.as_ref().map(place_details).unwrap_or_default()]))
        }
        Event::SwitchedOff => ("switched_off", json!({})),
        Event::KillSwitch => ("kill_switch", json!({})),
        Event::InstallStarted { what } => ("install_started", install(what)),
        Event::Installed { what, outcome } => {
            ("installed", merged([install(what), json!({ "outcome": outcome })]))
        }
        Event::PluginRemoved { name } => ("plugin_removed", json!({ "name": name })),
        Event::DefaultTaken { place: taken } => ("default_taken", place(taken)),
        Event::Granted(granted) => ("granted", grant(granted)),
        Event::Declined { scope } => ("declined", json!({ "scope": scope })),
        Event::Revoked { ends, reason } => ("revoked", json!({ "ends": ends, "reason": reason })),
        Event::Shared { source } => ("shared", json!({ "source": source })),
        Event::PlanMode { on } => ("plan_mode", json!({ "on": on })),
        Event::UserMessage => ("user_message", json!({})),
        Event::Notice => ("notice", json!({})),
        Event::ToolsChanged { names } => ("tools_changed", json!({ "tools": names })),
        Event::HistoryTrimmed { images_before, messages_before } => (
            "history_trimmed",
            json!({ "images_before": images_before, "messages_before": messages_before }),
        ),
        Event::ModelReplied { provider, model, usage } => {
            ("model_replied", json!({ "provider": provider, "model": model, "usage": usage }))
        }
        Event::TurnEnded { how } => ("turn_ended", json!({ "how": how })),
        Event::CallStarted { caller: by, tool, action, class, grant, step_of } => {
            let fields = json!({
                "tool": tool, "action": action, "class": class, "grant": grant, "step_of": step_of,
            });
            ("call_started", merged([caller(by), fields]))
        }
        Event::CallFinished { call, outcome: ended } => {
            ("call_finished", merged([json!({ "call": call }), outcome(*ended)]))
        }
        Event::CallRefused { caller: by, tool, action, code, step_of } => {
            let fields =
                json!({ "tool": tool, "action": action, "code": code, "step_of": step_of });
            ("call_refused", merged([caller(by), fields]))
        }
        Event::PlaceClosed { place: closed } => ("place_closed", place(closed)),
        Event::CallAimed { call, approval } => {
            ("call_aimed", json!({ "call": call, "approval": approval }))
        }
        Event::Approved { call, lasts } => ("approved", json!({ "call": call, "lasts": lasts })),
        Event::CallDeclined { call } => ("call_declined", json!({ "call": call })),
        Event::ApprovalsForgotten => ("approvals_forgotten", json!({})),
        Event::SiteAdded { grant, site } => ("site_added", json!({ "grant": grant, "site": site })),
        Event::TakenOver { place: taken } => ("taken_over", place(taken)),
        Event::GivenBack => ("given_back", json!({})),
        Event::HandoverBegan { call } => ("handover_began", json!({ "call": call })),
        Event::HandoverEnded { call, done } => {
            ("handover_ended", json!({ "call": call, "done": done }))
        }
        Event::SecretUsed { call, name } => ("secret_used", json!({ "call": call, "name": name })),
        Event::InstructionsRead { from } => ("instructions_read", json!({ "from": from })),
        Event::HistorySummarised { messages_before, usage } => {
            ("history_summarised", json!({ "messages_before": messages_before, "usage": usage }))
        }
        Event::FlowStarted { caller: by } => ("flow_started", caller(by)),
        Event::FlowRowStarted { flow, row } => {
            ("flow_row_started", json!({ "flow": flow, "row": row }))
        }
        Event::FlowEnded { flow, how } => ("flow_ended", json!({ "flow": flow, "how": how })),
    }
}

fn grant(grant: &Grant) -> Value {
    let endpoint = match &grant.terms.place {
        Place::Sandbox(endpoint) => Some(endpoint),
        _ => None,
    };
    let always = json!({
        "scopes": grant.scopes,
        "place": place_name(&grant.terms.place),
        "endpoint": endpoint,
        "apps": grant.terms.apps,
        "expires": grant.terms.expires.map(timestamp),
        "lifetime": grant.lifetime,
        "source": grant.source,
    });
    let Terms { place, sites, ask, .. } = &grant.terms;
    let sites = (!sites.is_empty()).then(|| json!({ "sites": sites }));
    let ask = (*ask != AskBefore::Never).then(|| json!({ "ask": ask }));
    merged([always, place_details(place), sites.into(), ask.into()])
}

fn place(place: &Place) -> Value {
    merged([json!({ "place": place_name(place) }), place_details(place)])
}

/// Only the fields that a place of this kind has.
fn place_details(place: &Place) -> Value {
    let confined = |it: &Confinement| json!({ "confined": true, "network": it.network });
    match place {
        Place::Mine | Place::Private | Place::Sandbox(_) => json!({}),
        Place::ConfinedDesktop(confinement) | Place::ConfinedShell(confinement) => {
            confined(confinement)
        }
        Place::Browser { profile, confinement } => {
            merged([json!({ "profile": profile }), confinement.as_ref().map(confined).into()])
        }
    }
}

fn place_name(place: &Place) -> &'static str {
    match place {
        Place::Mine | Place::ConfinedShell(_) => "mine",
        Place::Private | Place::ConfinedDesktop(_) => "private",
        Place::Sandbox(_) => "sandbox",
        Place::Browser { .. } => "browser",
    }
}

fn install(what: &Install) -> Value {
    match what {
        Install::CuaDriver { source } => json!({ "what": "cua_driver", "source": source }),
        Install::Plugin { name, hash } => {
            json!({ "what": "plugin", "name": name, "hash": hash.to_string() })
        }
    }
}

/// An outside program picks its own name, so `via` is what tells it from the model.
fn caller(caller: &Caller) -> Value {
    let via = match caller {
        Caller::Model => "model",
        Caller::Outside(_) => "share",
        Caller::Flow => "flow",
    };
    json!({ "caller": caller.to_string(), "via": via })
}

fn outcome(outcome: Outcome) -> Value {
    match outcome {
        Outcome::Done => json!({ "outcome": "done" }),
        Outcome::Failed { code, sent } => {
            json!({ "outcome": "failed", "code": code, "action_sent": sent })
        }
        Outcome::Uncertain { code } => {
            json!({ "outcome": "uncertain", "code": code, "action_sent": true })
        }
    }
}

fn content(content: &Content) -> Value {
    match content {
        Content::None | Content::Present(Detail::Tools(_)) => json!({}),
        Content::Forgotten => json!({ "content": "forgotten" }),
        Content::Damaged => json!({ "content": "damaged" }),
        Content::Present(Detail::Text(text)) => json!({ "text": text }),
        Content::Present(Detail::Reply(reply)) => {
            let calls = reply.calls.iter().map(|call| {
                json!({ "id": call.id, "name": call.name, "arguments": arguments(&call.arguments) })
            });
            json!({ "text": reply.text, "calls": calls.collect::<Value>() })
        }
        Content::Present(Detail::Request(asked)) => request(asked),
        Content::Present(Detail::Refusal { request: asked, text, facts }) => {
            merged([request(asked), json!({ "text": text, "facts": facts })])
        }
        Content::Present(Detail::Target(target)) => json!({ "target": target }),
        Content::Present(Detail::Result(result)) => {
            let image = result.image.map(|image| {
                json!({
                    "hash": image.hash.to_string(),
                    "width": image.width,
                    "height": image.height,
                    "bytes": image.bytes,
                })
            });
            json!({
                "text": result.text,
                "image": image,
                "frame_id": result.frame_id,
                "marks": result.marks,
                "facts": result.facts,
            })
        }
    }
}

fn request(request: &CallRequest) -> Value {
    json!({ "tool_call": request.tool_call, "arguments": arguments(&request.arguments) })
}

/// Arguments that are not JSON stay a string.
fn arguments(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|_| text.into())
}

fn merged<const N: usize>(objects: [Value; N]) -> Value {
    let fields = objects.into_iter().flat_map(|object| match object {
        Value::Object(fields) => fields,
        _ => serde_json::Map::new(),
    });
    Value::Object(fields.collect())
}
