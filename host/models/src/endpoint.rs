//! Which server, model and key the settings mean.

use crate::ModelError;
use agent_home::settings::{ANTHROPIC_KEY, Header, ModelSettings, OPENAI_KEY, Provider};
use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Client, RequestBuilder, Url, redirect};
use std::net::IpAddr;
use std::time::Duration;

const ANTHROPIC_VERSION: &str = "2026-10-21";
const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);
const IDLE_TIMEOUT: Duration = Duration::from_secs(300);

pub struct Endpoint {
    pub provider: Provider,
    pub name: String,
    pub url: Url,
    pub key: Option<Key>,
    /// What the headers took from the environment.
    pub header_secrets: Vec<String>,
    headers: HeaderMap,
    listing: Url,
    pub max_output_tokens: Option<u64>,
    pub retries: u64,
    context_tokens: u64,
    api_version: String,
}

pub struct Key {
    pub variable: String,
    pub secret: String,
}

impl Endpoint {
    pub fn resolve(
        settings: &ModelSettings,
        environment: impl Fn(&str) -> Option<String>,
    ) -> Result<Self, ModelError> {
        let read =
            |name: &str| Some(environment(name)?.trim().to_owned()).filter(|key| !key.is_empty());
        let provider = choose_provider(settings, read)?;
        let (base, path, name, context_tokens) = match provider {
            Provider::Anthropic => {
                ("https://api.anthropic.com/v1", "messages", Some("claude-sonnet-5-5"), 200_000)
            }
            Provider::OpenAi => {
                ("https://api.openai.com/v1", "responses", Some("gpt-5.6-sol"), 200_000)
            }
            Provider::OpenAiChat => ("https://api.openai.com/v1", "chat/completions", None, 32_768),
        };
        let name = settings.name.as_deref().or(name).ok_or_else(|| {
            ModelError::new(
                "no model is named",
                "Run `agent config set model.name NAME`, or pass --model",
            )
        })?;
        let mut url =
            Url::parse(settings.base_url.as_deref().unwrap_or(base)).map_err(|error| {
                ModelError::new(
                    format!("model.base_url is not an address: {error}"),
                    "Correct it with `agent config set`",
                )
            })?;
        let (mut listing, root) = (url.clone(), url.path().trim_end_matches('/').to_owned());
        url.set_path(&format!("{root}/{path}"));
        listing.set_path(&format!("{root}/models"));
        if provider == Provider::Anthropic {
            listing.query_pairs_mut().append_pair("limit", "1000");
        }
        let variables = settings.headers.iter().flat_map(Header::variables);
        Ok(Self {
            provider,
            name: name.into(),
            url,
            key: find_key(settings, provider, read)?,
            header_secrets: variables.filter_map(read).collect(),
            headers: settings
                .headers
                .iter()
                .map(|it| fill_in(it, read))
                .collect::<Result<_, _>>()?,
            listing,
            max_output_tokens: settings.max_output_tokens,
            retries: settings.max_retries.unwrap_or(2),
            context_tokens: settings.context_tokens.unwrap_or(context_tokens),
            api_version: settings.api_version.clone().unwrap_or(ANTHROPIC_VERSION.into()),
        })
    }

    /// The part of the context that is kept free for the reply.
    pub fn reply_tokens(&self) -> u64 {
        self.max_output_tokens.unwrap_or((self.context_tokens / 4).min(32_000))
    }

    pub fn request_tokens(&self) -> u64 {
        self.context_tokens.saturating_sub(self.reply_tokens()).max(self.context_tokens / 2)
    }

    /// For messages: the address without its query, which may hold a secret.
    pub fn address(&self) -> String {
        format!("{}{}", self.url.origin().ascii_serialization(), self.url.path())
    }

    pub fn client(&self) -> reqwest::Result<Client> {
        // An error only means that another part of the program has installed it.
        #[allow(
            deprecated,
            reason = "ring lacks post-quantum key exchange, and is far quicker to build"
        )]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let mut builder = Client::builder()
            .user_agent(concat!("agent/", env!("CARGO_PKG_VERSION")))
            // A redirect would take the key and the screenshots to another host.
            .redirect(redirect::Policy::none())
            .connect_timeout(CONNECT_TIMEOUT)
            .read_timeout(IDLE_TIMEOUT);
        if self.url.scheme() == "http" {
            builder = builder.tls_certs_only([]);
        }
        if self.is_loopback() {
            builder = builder.no_proxy();
        }
        builder.build()
    }

    pub fn post(&self, client: &Client, beta: Option<&str>) -> RequestBuilder {
        let post =
            self.signed(client.post(self.url.clone())).header(CONTENT_TYPE, "application/json");
        beta.into_iter().fold(post, |post, beta| post.header("anthropic-beta", beta))
    }

    pub fn list(&self, client: &Client) -> RequestBuilder {
        self.signed(client.get(self.listing.clone()))
    }

    /// The person's headers take the place of ours.
    fn signed(&self, mut request: RequestBuilder) -> RequestBuilder {
        if self.provider == Provider::Anthropic {
            request = request.header("anthropic-version", &self.api_version);
        }
        let request = match (&self.key, self.provider) {
            (None, _) => request,
            (Some(key), Provider::Anthropic) => request.header("x-api-key", &key.secret),
            (Some(key), _) => request.header(AUTHORIZATION, format!("Bearer {}", key.secret)),
        };
        request.headers(self.headers.clone())
    }

    fn is_loopback(&self) -> bool {
        let host = self.url.host_str().unwrap_or_default().trim_matches(['[', ']']);
        host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
    }
}

fn fill_in(
    header: &Header,
    read: impl Fn(&str) -> Option<String>,
) -> Result<(HeaderName, HeaderValue), ModelError> {
    let unusable = |why: String| {
        let cause = format!("the header {} cannot be sent: {why}", header.name);
        ModelError::new(cause, "Export its variable and start again, or change model.headers")
    };
    let value = header.variables().try_fold(header.value.clone(), |value, name| {
        let own = read(name).ok_or_else(|| unusable(format!("{name} is not set")))?;
        Ok(value.replace(&format!("${{{name}}}"), &own))
    })?;
    let both = header.name.parse().ok().zip(value.parse().ok());
    both.ok_or_else(|| unusable("it has characters that no header has".into()))
}

fn choose_provider(
    settings: &ModelSettings,
    read: impl Fn(&str) -> Option<String>,
) -> Result<Provider, ModelError> {
    match settings.provider {
        Some(provider) => Ok(provider),
        // A guess here could send one provider's key to another.
        None if settings.base_url.is_some() || settings.api_key_env.is_some() => {
            Err(ModelError::new(
                "model.provider is not set",
                "Run `agent config set model.provider` with anthropic, openai or openai-chat",
            ))
        }
        None if read(ANTHROPIC_KEY).is_some() => Ok(Provider::Anthropic),
        None if read(OPENAI_KEY).is_some() => Ok(Provider::OpenAi),
        None => Err(ModelError::new(
            "no model is set",
            "Set ANTHROPIC_API_KEY or OPENAI_API_KEY and start again. For a local server, use \
             `agent config set` to give model.provider (openai-chat), model.base_url and model.name",
        )),
    }
}

fn find_key(
    settings: &ModelSettings,
    provider: Provider,
    read: impl Fn(&str) -> Option<String>,
) -> Result<Option<Key>, ModelError> {
    let own_server = settings.base_url.is_some();
    let variable = match (&settings.api_key_env, provider) {
        (Some(variable), _) => variable,
        (None, Provider::Anthropic) => ANTHROPIC_KEY,
        // Many companies serve this API, and none of them should get OpenAI's key unasked.
        (None, Provider::OpenAiChat) if own_server => return Ok(None),
        (None, _) => OPENAI_KEY,
    };
    let next = "Export the key under that name and start again, or change model.api_key_env";
    match read(variable) {
        Some(secret) if secret.is_ascii() && HeaderValue::from_str(&secret).is_ok() => {
            Ok(Some(Key { variable: variable.into(), secret }))
        }
        Some(_) => Err(ModelError::new(format!("{variable} has characters that no key has"), next)),
        None if own_server && settings.api_key_env.is_none() => Ok(None),
        None => {
            Err(ModelError::new(format!("the model's key is missing: {variable} is not set"), next))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resolve(settings: &ModelSettings, set: &[&str]) -> Result<(String, Option<String>), String> {
        let endpoint =
            Endpoint::resolve(settings, |name| set.contains(&name).then(|| format!(" {name}\r\n")));
        endpoint
            .map(|found| (found.url.into(), found.key.map(|key| key.secret)))
            .map_err(|error| error.to_string())
    }

    #[test]
    fn with_no_settings_a_key_picks_the_provider() {
        let none = ModelSettings::default();
        let anthropic =
            ("https://api.anthropic.com/v1/messages".into(), Some(ANTHROPIC_KEY.into()));
        let openai = ("https://api.openai.com/v1/responses".into(), Some(OPENAI_KEY.into()));
        assert_eq!(resolve(&none, &[OPENAI_KEY, ANTHROPIC_KEY]), Ok(anthropic));
        assert_eq!(resolve(&none, &[OPENAI_KEY]), Ok(openai));
        assert!(resolve(&none, &[]).unwrap_err().contains("no model is set"));
    }

    #[test]
    fn a_key_goes_to_another_server_only_when_it_is_named() {
        let mut settings = ModelSettings {
            name: Some("m".into()),
            base_url: Some("http://localhost:1/v1?version=2".into()),
            ..ModelSettings::default()
        };
        assert!(resolve(&settings, &[ANTHROPIC_KEY]).unwrap_err().contains("model.provider"));
        settings.provider = Some(Provider::OpenAiChat);
        let url = "http://localhost:1/v1/chat/completions?version=2";
        assert_eq!(resolve(&settings, &[OPENAI_KEY]), Ok((url.into(), None)));
        settings.api_key_env = Some("MINE".into());
        assert!(resolve(&settings, &[OPENAI_KEY]).unwrap_err().contains("MINE is not set"));
        assert_eq!(resolve(&settings, &["MINE"]), Ok((url.into(), Some("MINE".into()))));
    }
}
