//! Installed apps.

use super::Mechanism;
use crate::bindings::added::apps_files;
use crate::bindings::{apps, types};
use crate::state::{Context, State};

#[derive(Default)]
pub(crate) struct Apps(Option<agent_desktop::apps::Apps>);

impl Mechanism for Apps {
    const IMPORT: &'static str = "apps";
    const GIVES: &'static str = "start installed apps";
    const ENFORCES_APPS: bool = true;
}

impl Apps {
    /// The connection's apps, which every mechanism shares so that they name a process alike.
    pub fn shared(cx: &mut Context) -> agent_desktop::apps::Apps {
        let mut mechanism = cx.others.take::<Self>();
        let apps = mechanism.get(cx).clone();
        cx.others.put(mechanism);
        apps
    }

    fn get(&mut self, cx: &Context) -> &agent_desktop::apps::Apps {
        self.0.get_or_insert_with(|| {
            let site = &cx.site;
            let inherited = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
            let names = inherited.chain(site.environment.overrides().map(|(name, _)| name.into()));
            let variables = names
                .filter(|name| !site.is_secret(name))
                .filter_map(|name| site.environment.get(&name).map(|value| (name, value)));
            agent_desktop::apps::Apps::new(variables.collect(), site.environment.keeper.clone())
        })
    }
}

impl apps::Host for State {
    fn launch(&mut self, name: String) -> Result<types::App, types::Error> {
        self.import(|apps: &mut Apps, cx| Ok(apps.get(cx).launch(&name, &cx.ticket)?.into()))
    }
}

impl apps_files::Host for State {
    fn open_file(
        &mut self,
        path: String,
        name: Option<String>,
    ) -> Result<types::App, types::Error> {
        self.import(|apps: &mut Apps, cx| {
            let (apps, home) = (apps.get(cx), cx.site.home.path());
            Ok(apps.open_file(&path, name.as_deref(), home, &cx.ticket)?.into())
        })
    }
}
