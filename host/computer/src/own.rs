//! A backend's own tools, under the same refusals and masking as ours.

use crate::call::DesktopCall;
use crate::{failed, found};
use agent_core::backend::{Desktop, OwnTool, Point, Window};
use agent_core::computer::{Gesture, line, pieces, quoted, secrets, windows};
use agent_core::facts::{Count, Facts, ImageSize};
use agent_core::rules::{Deed, Doubt, Site};
use agent_core::{CallError, CallResult, CallTarget, Class, ErrorCode, Finished};
use agent_plugins::OwnResult;
use agent_ticket::{Steps, Ticket};
use serde_json::{Map, Value, json};
use std::time::Instant;

impl DesktopCall<'_> {
    pub fn list_own(&mut self, ticket: &Ticket, name: Option<&str>) -> Result<Finished, CallError> {
        let mut tools = self.computer.backend.own_tools(ticket)?;
        if let Some(name) = name {
            tools.retain(|tool| tool.name == name);
            let name = quoted(name, 80);
            match tools.first().map(|tool| &tool.denied) {
                Some(None) => {}
                Some(Some(why)) => {
                    return Err(
                        ErrorCode::NotAuthorized.because(format!("{name} is denied: {why}"))
                    );
                }
                None => {
                    let why = format!("the backend has no tool {name}; `list` gives those it has");
                    return Err(ErrorCode::InvalidArgument.because(why));
                }
            }
        }
        tools.retain(|tool| tool.denied.is_none());
        let listed = |row: &dyn Fn(&OwnTool) -> String| Facts {
            count: Some(Count::Tools(tools.len())),
            output: tools.iter().map(row).collect(),
            ..Facts::default()
        };
        let mut facts = listed(&|OwnTool { name, description, schema, .. }| {
            let schema: Value = serde_json::from_str(schema).unwrap_or_default();
            json!({"name": name, "description": description, "schema": schema}).to_string()
        });
        if name.is_none() && facts.render(usize::MAX).len() > self.computer.max_output_bytes {
            facts = listed(&|tool| line(&tool.name, 100));
            facts.note("names only; `list` with `tool` gives one whole schema");
        }
        Ok(found(facts, CallResult::default()))
    }

    pub fn call_own(
        &mut self,
        ticket: &Ticket,
        gate: &mut dyn Steps,
        tool: &str,
        arguments: &str,
    ) -> Result<Finished, CallError> {
        if ticket.permit().leaves_apps_out() {
            return Err(windows::outside_grant(ticket.permit()));
        }
        let class = self.computer.backend.classify(ticket, tool, arguments)?;
        let given: Value = serde_json::from_str(arguments).unwrap_or_default();
        let recorded = json!({"action": "call", "tool": tool, "arguments": given});
        let step = gate.begin("call", class, recorded.to_string())?;

        let mut result = CallResult::default();
        let own = (self.clear_own(&step, class, tool, &given))
            .and_then(|step| self.vet(&step, class, &given, &mut result).map(|()| step))
            .and_then(|step| self.computer.backend.call_own_tool(&step, tool, arguments));
        let finished = match own {
            Ok(own) => self.own_result(tool, own, result),
            Err(error) => failed(error, result),
        };
        // The call itself carries the output and the image, so the record holds them once.
        let CallResult { facts, secrets, .. } = &finished.result;
        let result = CallResult { secrets: secrets.clone(), ..CallResult::default() };
        let brief = match &finished.error {
            Some(error) => failed(error.clone(), result),
            None => {
                let (tool, image) = (facts.tool.clone(), facts.image);
                found(Facts { tool, image, ..Facts::default() }, result)
            }
        };
        let brief = self.computer.conclude(brief, &step);
        let error = brief.error.clone();
        gate.finish(step, brief);
        Ok(Finished { error, ..finished })
    }

    /// What such a tool presses cannot be known, and neither can all the apps that it reaches.
    fn clear_own(
        &mut self,
        ticket: &Ticket,
        class: Class,
        tool: &str,
        arguments: &Value,
    ) -> Result<Ticket, CallError> {
        let has_secrets = !self.computer.memory.secret_fields.is_empty();
        if !class.changes_desktop() || !has_secrets && !ticket.permit().rules().are_in_force() {
            return Ok(ticket.clone());
        }
        let (started, before) = (Instant::now(), self.survey(ticket)?);
        if before.windows.iter().any(|it| self.computer.memory.secret_fields.are_in(it)) {
            return Err(ErrorCode::NotAuthorized.because(
                "such a tool could copy a secret out of its field; use the ordinary actions",
            ));
        }
        let mut detail = arguments.to_string();
        self.computer.memory.withheld().mask(&mut detail);
        let reached = reached(&objects(arguments), &before);
        let window =
            reached.first().copied().filter(|first| reached.iter().all(|it| it.app == first.app));
        let (app, title) =
            window.map(|it| (it.app.name.clone(), it.title.clone())).unwrap_or_default();
        let deed = Deed {
            action: "call".into(),
            app: window.map(|window| window.app.clone()),
            site: window.and_then(|window| Site::of(window.url.as_deref()?)),
            names: vec![tool.into()],
            detail,
            doubt: Doubt::Anything,
            presses: true,
            target: CallTarget { app, window: title, role: "tool".into(), name: line(tool, 100) },
            ..Deed::default()
        };
        if self.obey_rules(ticket, &deed, None, None)? {
            self.give_the_focus_back(&ticket.extended(started.elapsed()), &before);
        }
        Ok(ticket.extended(started.elapsed()))
    }

    fn vet(
        &mut self,
        ticket: &Ticket,
        class: Class,
        arguments: &Value,
        result: &mut CallResult,
    ) -> Result<(), CallError> {
        let desktop = self.survey(ticket)?;
        if !class.changes_desktop() {
            return Ok(());
        }
        self.computer.driver_lock.take()?;
        self.computer.untouched = None;
        let objects = objects(arguments);
        let reached = if class == Class::Input { reached(&objects, &desktop) } else { Vec::new() };
        let fields = || objects.iter().flat_map(|object| object.iter());
        let by_handle = fields().any(|(name, _)| name.starts_with("element") || name == "ref");
        let enters_text = |(name, value): &(&String, &Value)| match name.as_str() {
            "key" => value.as_str().is_some_and(|key| key.chars().count() == 1),
            name => ["text", "value"].contains(&name),
        };
        for (_, text) in fields().filter(enters_text) {
            let text = text.as_str().map_or_else(|| text.to_string(), str::to_owned);
            if by_handle {
                // A read of ours would expire the handle, which came from such a tool's result.
                result.secrets.extend(self.computer.own_tools_saw_password.then_some(text));
            } else if let Some(window) = reached.first() {
                let elements = self.read(ticket, window).ok();
                let by_point = fields().any(|(name, _)| name == "x");
                let mut nodes = elements.iter().flat_map(|elements| elements.nodes());
                let may_be = by_point && nodes.any(|node| node.states.password);
                let typed = secrets(&pieces(&Gesture::Type(text.clone()), elements.as_deref()));
                result.secrets.extend(if may_be { vec![text] } else { typed });
            }
        }
        if let Some(visit) =
            self.computer.visit.as_ref().filter(|_| fields().any(|it| enters_text(&it)))
        {
            reached.iter().for_each(|window| visit.note_text_in(window));
        }
        result.secrets.iter().for_each(|secret| self.computer.memory.withheld().learn(secret));
        reached.into_iter().try_for_each(|window| windows::admit(Some(window), ticket.permit()))
    }

    fn own_result(&mut self, tool: &str, own: OwnResult, result: CallResult) -> Finished {
        let OwnResult { mut text, image, failed } = own;
        self.computer.own_tools_saw_password |= text.to_lowercase().contains("password");
        let withheld = self.computer.memory.withheld();
        withheld.learn_from_json(&text);
        withheld.mask(&mut text);

        let mut facts = Facts { output: vec![text], ..Facts::default() };
        facts.set_tool(tool);
        let may_show_a_secret = image.is_some() && !self.computer.memory.secret_fields.is_empty();
        if may_show_a_secret {
            facts.note("its image is left out, since a secret was entered; use `observe`");
        }
        let png = image.filter(|_| !may_show_a_secret).map(|pixels| {
            let (picture, png) = self.encode(&pixels, pixels.bounds());
            facts.image = Some(ImageSize { width: png.width, height: png.height });
            if (picture.width, picture.height) != (pixels.width(), pixels.height()) {
                let (width, height) = (pixels.width(), pixels.height());
                facts.note(&format!("the tool's own pixels are those of a {width}x{height} image"));
            }
            png
        });
        let error = failed.then(|| {
            ErrorCode::ActionUnavailable.because("the tool reported a failure, which follows")
        });
        Finished { png, error, ..found(facts, result) }
    }
}

/// Every object in a tool's arguments, however deep.
fn objects(value: &Value) -> Vec<&Map<String, Value>> {
    match value {
        Value::Object(fields) => {
            [fields].into_iter().chain(fields.values().flat_map(objects)).collect()
        }
        Value::Array(items) => items.iter().flat_map(objects).collect(),
        _ => Vec::new(),
    }
}

/// The windows that an input with these arguments could reach.
fn reached<'a>(objects: &[&Map<String, Value>], desktop: &'a Desktop) -> Vec<&'a Window> {
    let number = |value: &Value| value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
    let numbers = |name: &str| -> Vec<f64> {
        objects.iter().filter_map(|object| number(object.get(name)?)).collect()
    };
    let (ids, pids) = (numbers("window_id"), numbers("pid"));
    let is_named = |window: &&Window| {
        ids.contains(&(window.id as f64)) || pids.contains(&f64::from(window.app.pid))
    };
    let mut reached: Vec<&Window> = desktop.windows.iter().filter(is_named).collect();
    reached.sort_by_key(|window| !ids.contains(&(window.id as f64)));
    let fields = || objects.iter().flat_map(|object| object.iter());
    let is_aimed = !reached.is_empty() || fields().any(|(name, _)| name == "tab_id");
    if !is_aimed || fields().any(|(_, value)| value == "desktop") {
        let points = objects.iter().flat_map(|object| {
            object.iter().filter_map(|(name, x)| {
                let y = object.get(&name.replacen('x', "y", 1)).filter(|_| name.contains('x'))?;
                Some(Point { x: number(x)? as i32, y: number(y)? as i32 })
            })
        });
        let points: Vec<Point> = points.collect();
        reached.extend(points.iter().filter_map(|point| windows::at(desktop, *point)));
        reached.extend(windows::active(desktop).filter(|_| points.is_empty()));
    }
    reached
}

#[cfg(test)]
mod tests {
    use super::*;
    use agent_core::backend::{App, Rect};

    #[test]
    fn an_own_tool_reaches_the_windows_that_it_names_points_at_or_leaves_to_the_focus() {
        let window = |id, pid, x, active| Window {
            id,
            app: App { pid, ..App::default() },
            bounds: Rect { x, y: 0, width: 10, height: 10 },
            active,
            ..Window::default()
        };
        let windows = vec![window(1, 100, 0, true), window(2, 200, 10, false)];
        let desktop = Desktop { windows, ..Desktop::default() };
        let check = |arguments: Value, expected: &[u64]| {
            let reached = reached(&objects(&arguments), &desktop);
            assert_eq!(reached.iter().map(|window| window.id).collect::<Vec<_>>(), expected);
        };
        check(json!({"pid": 200, "x": 1, "y": 1}), &[2]);
        check(json!({"target": {"window_id": "2"}, "pid": 100}), &[2, 1]);
        check(json!({"pid": 200, "scope": "desktop", "x": 1, "y": 1}), &[2, 1]);
        check(json!({"from_x": 11, "from_y": 1, "to_x": 1, "to_y": 1}), &[2, 1]);
        check(json!({"key": "enter"}), &[1]);
        check(json!({"tab_id": "a", "text": "b"}), &[]);
    }
}
