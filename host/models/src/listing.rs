//! The models that a server offers.

use crate::endpoint::Endpoint;
use crate::error::{Fault, root_cause};
use crate::{ModelError, read_body, read_rejection};
use agent_core::conversation::Conversation;
use agent_home::settings::ModelSettings;
use serde_json::Value;
use std::time::Duration;

/// The person's next commands wait for it.
const TIME: Duration = Duration::from_secs(5);
const MAX_BYTES: usize = 8 << 20;

/// It works before any model has been named.
pub async fn offered(settings: &ModelSettings) -> Result<Vec<String>, ModelError> {
    let name = Some(settings.name.clone().unwrap_or("none".into()));
    let settings = ModelSettings { name, ..settings.clone() };
    let endpoint = Endpoint::resolve(&settings, |name| std::env::var(name).ok())?;
    ask(&endpoint).await.map_err(|fault| {
        let error = fault.explain(&endpoint, &Conversation::default().request());
        let cause = error.cause().replace(&endpoint.address(), "it");
        ModelError::new(cause, "Not every server has a list; /model NAME works without one")
    })
}

async fn ask(endpoint: &Endpoint) -> Result<Vec<String>, Fault> {
    let client = endpoint.client().map_err(|error| Fault::Unusable(root_cause(&error)))?;
    let sent = endpoint.list(&client).timeout(TIME).send().await;
    let mut response = sent.map_err(|error| Fault::Unreachable(root_cause(&error)))?;
    if !response.status().is_success() {
        return Err(Fault::Rejected(read_rejection(response).await));
    }
    let body: Value =
        serde_json::from_slice(&read_body(&mut response, MAX_BYTES).await).unwrap_or_default();
    let models = body["data"].as_array().ok_or(Fault::Broken("it is no list of models".into()))?;
    Ok(models.iter().filter_map(|model| Some(model["id"].as_str()?.into())).collect())
}
