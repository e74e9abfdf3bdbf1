//! Which part is told what an errand found.

use super::*;

impl Parts {
    pub(super) fn found(&mut self, findings: Findings, view: &SessionView, out: &mut Outbox) {
        match findings {
            Findings::Probe(config) => out.send(Outgoing::Configure(config)),
            Findings::Inspect(config, facts) => {
                self.backend_facts = facts;
                out.send(Outgoing::Configure(config));
            }
            Findings::ListModels(models) => announce::announce_models(models, out),
            Findings::ReadInstructions(files) => self.turn.take_instructions(files, out),
            Findings::UseModel(config) => {
                announce::announce_model(&config, out);
                out.send(Outgoing::Configure(config));
            }
            Findings::LoadProfile(Err(problem)) => {
                out.warn(format!("{problem}\nThe settings are unchanged."))
            }
            Findings::LoadProfile(Ok(Profile { config, changes_backend, changes_shell })) => {
                self.abandon_granting(out);
                out.info("The settings were read again.");
                out.send(Outgoing::Configure(config));
                out.signal(Signal::ProfileChanged(view.gate.clone()));
                // A connection keeps the settings that it was made with.
                let is_confined =
                    matches!(view.ledger.consent.desktop_place(), Some(Place::ConfinedDesktop(_)));
                let changes_backend = changes_backend || changes_shell && is_confined;
                let changed = [(changes_backend, Ends::Desktop), (changes_shell, Ends::Shell)];
                for (_, ends) in changed.into_iter().filter(|(changed, _)| *changed) {
                    self.connections.disconnect(ends, out);
                }
            }
            Findings::ChooseBackend(place, backend) => {
                self.granting.backend_chosen(&place, backend, view, out)
            }
            Findings::FindDriver(search) => self.setup.searched(search, view, out),
            Findings::FindSession(found) => self.lifecycle.found(found, view, out),
            Findings::FindEnteredText(windows) => self.lifecycle.entered_text_found(&windows, out),
            Findings::SaveFlow { file, flow } => self.flow.saved(&file, flow, out),
            Findings::ReadRepair(run, done) => {
                if let Some(stopped) = self.flow.last_stopped() {
                    stopped.offer(run, done, out);
                }
            }
            Findings::LoadFlow { file, plan, asker } => {
                self.flow.loaded(&file, plan, asker, view, out)
            }
        }
    }
}
