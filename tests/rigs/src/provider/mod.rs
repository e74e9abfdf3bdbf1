//! A strict fake of each model API.
//!
//! It rejects what the real one documents that it rejects, and a test that leaves a rejection
//! unexamined fails when the provider is dropped.
//!
//! ```text
//! let provider = Provider::start(Api::Anthropic);
//! provider.script([Reply::call("read_file", json!({"path": "a"})), Reply::text("Done.")]);
//! provider.attach(agent()).run(&["run", "read a"]);
//! assert!(provider.last_request().last_result().text.contains("…"));
//! ```

mod anthropic;
mod chat;
#[cfg(unix)]
mod puppet;
mod reply;
mod request;
mod responses;
mod rules;
mod server;

#[cfg(unix)]
pub use puppet::Puppet;
pub use reply::{Reply, Stop};
pub use request::{Image, Request, Tool, ToolResult};

use crate::wait::wait_for;
use server::{Answerer, Shared};
use std::net::SocketAddr;
use std::sync::Arc;
use tokio_util::sync::{CancellationToken, DropGuard};

pub const KEY_VARIABLE: &str = "FAKE_MODEL_KEY";
pub const KEY: &str = "fake-key-7f3a9c51";
pub const MODEL: &str = "fake-model";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    Anthropic,
    Responses,
    Chat,
}

pub struct Provider {
    shared: Arc<Shared>,
    address: SocketAddr,
    _running: DropGuard,
}

impl Api {
    pub const ALL: [Self; 3] = [Self::Anthropic, Self::Responses, Self::Chat];

    /// The value of `model.provider`.
    pub fn setting(self) -> &'static str {
        match self {
            Self::Anthropic => "anthropic",
            Self::Responses => "openai",
            Self::Chat => "openai-chat",
        }
    }
}

impl Provider {
    pub fn start(api: Api) -> Self {
        let (shared, stop) = (Arc::new(Shared::new(api)), CancellationToken::new());
        let address = server::serve(shared.clone(), stop.clone());
        Self { shared, address, _running: stop.drop_guard() }
    }

    pub fn base_url(&self) -> String {
        format!("http://{}/v1", self.address)
    }

    /// The `[model]` table. More of its keys may follow.
    pub fn config(&self) -> String {
        format!(
            "[model]\nprovider = \"{}\"\nname = \"{MODEL}\"\nbase_url = \"{}\"\napi_key_env = \"{KEY_VARIABLE}\"\n",
            self.shared.api.setting(),
            self.base_url()
        )
    }

    /// As [`Provider::config`], for a profile.
    pub fn profile(&self, name: &str) -> String {
        self.config().replace("[model]", &format!("[profiles.{name}.model]"))
    }

    pub fn env(&self) -> Vec<(String, String)> {
        vec![(KEY_VARIABLE.into(), KEY.into())]
    }

    /// Gives `agent` this provider's config and key.
    #[cfg(unix)]
    pub fn attach(&self, agent: crate::agent::Agent) -> crate::agent::Agent {
        agent.config(self.config()).envs(self.env())
    }

    /// Adds replies to the script, one for each request.
    pub fn script(&self, replies: impl IntoIterator<Item = Reply>) -> &Self {
        replies.into_iter().fold(self, |provider, reply| provider.then(move |_| reply.clone()))
    }

    /// Adds one reply to the script, which is decided when its request comes.
    pub fn then(&self, decide: impl FnMut(&Request) -> Reply + Send + 'static) -> &Self {
        self.shared.state().script.push_back(Box::new(decide));
        self
    }

    /// Answers every request that the script does not.
    pub fn always(&self, decide: impl FnMut(&Request) -> Reply + Send + 'static) -> &Self {
        self.shared.state().otherwise = Answerer::Closure(Box::new(decide));
        self
    }

    /// Answers the requests for a summary, which are in neither the script nor [`Self::requests`].
    pub fn summarise(&self, decide: impl FnMut(&Request) -> Reply + Send + 'static) -> &Self {
        self.shared.state().summariser = Some(Box::new(decide));
        self
    }

    /// Lets every reply that is waiting in [`Reply::stall`] go on.
    pub fn release(&self) {
        std::mem::take(&mut self.shared.state().stalled).cancel();
    }

    /// Every request that passed the checks, oldest first.
    pub fn requests(&self) -> Vec<Arc<Request>> {
        self.shared.state().requests.clone()
    }

    #[track_caller]
    pub fn last_request(&self) -> Arc<Request> {
        self.requests().pop().expect("no request has reached the provider")
    }

    /// Waits for the `number`th request, counting from 1.
    #[track_caller]
    pub fn wait_for_request(&self, number: usize) -> Arc<Request> {
        wait_for("a request to the provider", || {
            self.shared.state().requests.get(number - 1).cloned()
        })
    }

    /// Why requests were rejected, for a test that expects it.
    pub fn take_rejections(&self) -> Vec<String> {
        std::mem::take(&mut self.shared.state().rejections)
    }
}

impl Drop for Provider {
    fn drop(&mut self) {
        let rejections = self.take_rejections();
        if rejections.is_empty() {
            return;
        }
        eprintln!("the provider rejected: {rejections:#?}");
        assert!(std::thread::panicking(), "the provider rejected a request");
    }
}
