//! The slow work behind the person's commands, each on a thread of its own.

use crate::config::{Installed, Loaded};
use crate::handle::Inbound;
use crate::runtime::Shared;
use crate::session_lock::SessionLock;
use crate::start;
use agent_computer::PrivatePlace;
use agent_core::flow::{Flow, FlowRequest, MAX_BYTES, MAX_TABLE_BYTES, Plan, Turns};
use agent_core::session::{
    Config, DriverSearch, Errand, Findings, InstructionsFile, Opening, Problem, Profile,
    ReadyBackend, Update,
};
use agent_core::{Install, InstructionsIn, Place, Seq, SessionId};
use agent_cua::Installer;
use agent_home::files::{self, Guard, Reach};
use agent_home::settings::{Settings, ShellMode};
use agent_home::{Existing, instructions};
use agent_plugins::Catalogue;
use std::error::Error;
use std::fs::File;
use std::io::{Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::{mem, thread};

/// The newest sessions are shown before the titles of the rest are read.
const FIRST_LISTED: usize = 200;

pub struct Errands {
    pub shared: Shared,
    pub loaded: Loaded,
    pub session: SessionId,
    pub plugins: Installed,
    pub private: PrivatePlace,
}

pub struct ErrandResult {
    pub findings: Findings,
    /// The settings, which the errand may have changed.
    pub loaded: Loaded,
    pub lock: Option<SessionLock>,
}

impl Errands {
    pub fn start(self, errand: Errand) {
        let handle = self.shared.handle.clone();
        thread::spawn(move || {
            handle.post(Inbound::Found(catch_unwind(AssertUnwindSafe(|| self.run(errand).into()))));
        });
    }

    fn run(mut self, errand: Errand) -> ErrandResult {
        let mut lock = None;
        let findings = match errand {
            Errand::Probe => Findings::Probe(self.probe()),
            Errand::Inspect(place) => {
                let config = self.probe();
                let facts = self.backend_facts(&place, place == config.gate.policy().place);
                Findings::Inspect(config, facts)
            }
            Errand::UseModel(name) => {
                self.loaded.use_model(&name);
                Findings::UseModel(self.loaded.config(&self.catalogue()).into())
            }
            Errand::ListModels => {
                let listing = agent_models::offered(&self.loaded.settings.model);
                Findings::ListModels(self.shared.tasks.block_on(listing).map_err(Problem::new))
            }
            Errand::ReadInstructions => Findings::ReadInstructions(self.read_instructions()),
            Errand::LoadProfile(name) => Findings::LoadProfile(self.load_profile(name.as_deref())),
            Errand::ChooseBackend(place) => {
                let backend = self.choose_backend(&place);
                Findings::ChooseBackend(place, backend)
            }
            Errand::FindDriver => Findings::FindDriver(find_driver()),
            Errand::FindSession(prefix) => {
                Findings::FindSession(self.find_session(prefix.as_deref(), &mut lock))
            }
            Errand::FindEnteredText => Findings::FindEnteredText(self.private.windows_with_text()),
            Errand::SaveFlow(path, turns) => {
                let flow = self.save_flow(&path, turns).map_err(Problem::new);
                Findings::SaveFlow { file: path.display().to_string(), flow }
            }
            Errand::LoadFlow(request, asker) => {
                let (plan, path) = (read_plan(&request).map_err(Problem::new), request.file);
                // The whole path shows which folder a relative one was looked for in.
                let whole = std::path::absolute(&path).ok().filter(|_| plan.is_err());
                Findings::LoadFlow {
                    file: whole.unwrap_or(path).display().to_string(),
                    plan,
                    asker,
                }
            }
            Errand::ReadRepair(run) => {
                Findings::ReadRepair(run, self.read_repair(run).map_err(Problem::new))
            }
            Errand::KeepRepair { file, old, new } => Findings::SaveFlow {
                file: file.display().to_string(),
                flow: replace_flow(&file, &old, *new).map_err(Problem::new),
            },
        };
        ErrandResult { findings, loaded: self.loaded, lock }
    }

    fn catalogue(&self) -> Catalogue {
        self.loaded.catalogue(&self.shared.home, self.plugins.clone())
    }

    /// Readiness is read afresh each time, since the person may just have installed something.
    fn probe(&mut self) -> Box<Config> {
        let catalogue = self.catalogue();
        self.loaded.probe(&catalogue);
        self.loaded.config(&catalogue).into()
    }

    fn backend_facts(&self, place: &Place, is_configured: bool) -> Vec<(&'static str, String)> {
        let catalogue = self.catalogue();
        let status = catalogue.status();
        let backend = catalogue.choose(place).map_or("none is ready".into(), |chosen| {
            format!("{} ({})", chosen.name, chosen.readiness.mechanism)
        });
        let driver =
            status.driver.map_or("not installed".into(), |path| path.display().to_string());
        let mut facts = vec![("Backend", backend), ("Cua Driver", driver)];
        if is_configured {
            facts.extend(status.desktop_warning.map(|warning| ("Desktop", warning)));
            facts.extend(status.missing.into_iter().map(|missing| ("Missing", missing)));
        }
        facts
    }

    /// A sandbox's workspace is not on this machine.
    fn read_instructions(&self) -> Vec<InstructionsFile> {
        let (home, shell) = (&self.shared.home, &self.loaded.settings.shell);
        let workspace = files::workspace(shell).ok().filter(|_| shell.mode != ShellMode::Sandbox);
        let of_workspace = workspace.and_then(|folder| {
            let guard = Guard::new(home, folder.clone(), Reach::Workspace);
            instructions::read(&folder, |real| guard.hides(real))
        });
        let found = [
            (InstructionsIn::Home, instructions::read(home.path(), |_| false)),
            (InstructionsIn::Workspace, of_workspace),
        ];
        found
            .into_iter()
            .filter_map(|(from, text)| Some((from, text?.map_err(Problem::new))))
            .collect()
    }

    fn load_profile(&mut self, name: Option<&str>) -> Result<Profile, Problem> {
        let Loaded { surface, no_tools, .. } = self.loaded;
        let mut loaded =
            Loaded::read(&self.shared.home, surface, no_tools, name).map_err(Problem::new)?;
        loaded.keep_model_of(&self.loaded);
        let (old, new) = (mem::replace(&mut self.loaded, loaded).settings, &self.loaded.settings);
        let changes_backend =
            (&old.computer.backend, &old.browser, &old.secret_sources, old.rules.sites(&[]))
                != (&new.computer.backend, &new.browser, &new.secret_sources, new.rules.sites(&[]));
        let changes_shell = old.shell != new.shell;
        Ok(Profile { config: self.probe(), changes_backend, changes_shell })
    }

    fn choose_backend(&self, place: &Place) -> Result<ReadyBackend, Problem> {
        let own = &self.loaded.settings;
        let now =
            Settings::load(&self.shared.home, own.profile.as_deref()).map_err(Problem::new)?;
        if now.rules != own.rules {
            return Err(Problem::new(format!(
                "the rules or secrets in config.toml have changed; enter /profile {} to read them",
                own.profile.as_deref().unwrap_or("none")
            )));
        }
        let catalogue = self.catalogue();
        let chosen = catalogue.choose(place).map_err(Problem::new)?;
        let desktop_warning =
            (*place == Place::Mine).then(|| catalogue.status().desktop_warning).flatten();
        Ok(ReadyBackend { name: chosen.name, features: chosen.readiness.features, desktop_warning })
    }

    fn find_session(
        &self,
        prefix: Option<&str>,
        lock: &mut Option<SessionLock>,
    ) -> Result<Opening, Problem> {
        let Shared { home, log, .. } = &self.shared;
        let named = prefix.and_then(|prefix| log.store().ok()?.resolve(prefix).ok());
        if named == Some(self.session) {
            return Ok(Opening { id: self.session, resumed: true, news: None });
        }
        let (taken, opening) = start::open(home, log, prefix).map_err(Problem::new)?;
        *lock = Some(taken);
        Ok(opening)
    }

    fn save_flow(&self, path: &Path, turns: Turns) -> Result<Flow, Box<dyn Error>> {
        let Shared { home, log, .. } = &self.shared;
        let flow = Flow::from_records(&log.store()?.read(self.session, Seq::ZERO)?, turns)?;
        home.export(path, Existing::Refuse)
            .map_err(|error| format!("{error}; choose another name"))?
            .write_all(flow.to_json().as_bytes())?;
        Ok(flow)
    }

    fn read_repair(&self, run: Seq) -> Result<Flow, Box<dyn Error>> {
        Ok(Flow::of_what_followed(&self.shared.log.store()?.read(self.session, Seq::ZERO)?, run)?)
    }
}

fn replace_flow(file: &Path, old: &Flow, new: Flow) -> Result<Flow, Box<dyn Error>> {
    if Flow::parse(read_past(file, MAX_BYTES)?).as_ref() != Ok(old) {
        return Err("it has changed since it ran; copy the new steps into it yourself".into());
    }
    agent_home::replace_file(file, new.to_json().as_bytes())?;
    Ok(new)
}

/// Masking a title reads its whole session.
pub fn list_sessions(Shared { log, updates, .. }: Shared) {
    thread::spawn(move || {
        let listed = log.store().and_then(|store| {
            let mut titled = Vec::new();
            for summary in store.sessions()? {
                if titled.len() == FIRST_LISTED {
                    updates.send(Update::Sessions { sessions: titled.clone(), complete: false });
                }
                let title = store.title(&summary).ok().flatten();
                titled.push((summary, title));
            }
            Ok(titled)
        });
        match listed {
            Ok(sessions) => updates.send(Update::Sessions { sessions, complete: true }),
            Err(error) => updates.warn(error.to_string()),
        }
    });
}

fn find_driver() -> DriverSearch {
    let installer = Installer::for_this_platform();
    match agent_cua::find_driver() {
        Some(path) => DriverSearch::Found { path: path.display().to_string() },
        None => DriverSearch::Missing {
            install: Install::CuaDriver { source: installer.source().into() },
            explanation: installer.prompt(),
        },
    }
}

fn read_plan(request: &FlowRequest) -> Result<Plan, Box<dyn Error>> {
    let flow = Flow::parse(read_past(&request.file, MAX_BYTES)?)?;
    let read = |path: &Path| {
        read_past(path, MAX_TABLE_BYTES).map_err(|why| format!("{}: {why}", path.display()))
    };
    Ok(Plan::new(flow, request, request.each.as_deref().map(read).transpose()?.as_deref())?)
}

/// At most one byte more than `limit`.
fn read_past(path: &Path, limit: usize) -> Result<Vec<u8>, Box<dyn Error>> {
    // Opening a pipe would wait for ever.
    if !path.metadata()?.is_file() {
        return Err("it is not a file".into());
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}
