//! The sandbox's files, as bytes. The server's own read, replace and search are not used: they
//! decode text their own way, and a replace cannot be sent twice. A whole write can.

use crate::client::{self, Envelope};
use crate::workspace::{Entry, Fault, Found};
use agent_plugin_kit::Result;
use agent_plugin_kit::http::{Request, Response, Span};
use agent_plugin_kit::types::Error;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

/// The largest file that can be put back after a failed write.
const MAX_RESTORED: u32 = 16 << 20;

pub enum Failure {
    File(Fault),
    Sandbox(Error),
}

type Outcome<T> = Result<T, Failure>;

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        Self::File(fault)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Sandbox(error)
    }
}

/// Runs an operation, and gives its outcome the shape that the export has.
pub fn answer<T>(operation: impl FnOnce() -> Outcome<T>) -> Result<Result<T, Fault>> {
    client::require_sandbox()?;
    match operation() {
        Ok(value) => Ok(Ok(value)),
        Err(Failure::File(fault)) => Ok(Err(fault)),
        Err(Failure::Sandbox(error)) => Err(error),
    }
}

pub fn download(path: &str, span: Option<Span>) -> Result<Response> {
    let query = vec![("path".into(), path.into())];
    client::send(&Request { query, span, ..client::request("GET", "/v1/file/download") })
}

pub fn upload(path: &str, bytes: &[u8]) -> Result<Envelope> {
    Envelope::open(&send_file(path, bytes)?)
}

fn send_file(path: &str, bytes: &[u8]) -> Result<Response> {
    let content = BASE64_STANDARD.encode(bytes);
    let body = json!({"file": path, "content": content, "encoding": "base64"});
    client::send(&client::post("/v1/file/write", &body))
}

/// The server has no rename, so a write that may have failed halfway is undone by another.
fn store(path: &str, content: &str, old: Option<&[u8]>) -> Outcome<()> {
    let reply = send_file(path, content.as_bytes());
    let refused = reply.as_ref().is_ok_and(|it| (300..500).contains(&it.status));
    let mut written =
        reply.and_then(|it| Envelope::open(&it)).map_err(Failure::from).and_then(data);
    if !refused
        && let Err(
            Failure::File(Fault::System(cause)) | Failure::Sandbox(Error { message: cause, .. }),
        ) = &mut written
        && !old.is_some_and(|old| upload(path, old).is_ok_and(|it| it.success))
    {
        cause.insert_str(0, "the file may be cut short: ");
    }
    written.map(drop)
}

pub fn read(path: &str, offset: u64, length: u32) -> Outcome<Vec<u8>> {
    let response = download(path, Some(Span { skip: offset, take: length }))?;
    if response.status == 200 {
        return Ok(response.body);
    }
    // Which status stands for which cause is not documented, so the listing decides.
    Err(match entry(path) {
        Ok(None) | Err(Failure::File(Fault::NoParent)) => Fault::NotFound.into(),
        Ok(Some(entry)) if entry.directory => Fault::IsDirectory.into(),
        Ok(Some(_)) if response.status == 403 => Fault::Denied.into(),
        Ok(Some(_)) => client::refusal(&response).into(),
        Err(failure) => failure,
    })
}

pub fn write(path: &str, content: &str) -> Outcome<()> {
    let old = match entry(path)? {
        None => None,
        Some(entry) if entry.directory => return Err(Fault::IsDirectory.into()),
        Some(_) => Some(read(path, 0, MAX_RESTORED + 1)?),
    };
    store(path, content, old.as_deref().filter(|old| old.len() <= MAX_RESTORED as usize))
}

pub fn create(path: &str, content: &str) -> Outcome<()> {
    match entry(path) {
        Ok(Some(_)) => return Err(Fault::Exists.into()),
        Ok(None) | Err(Failure::File(Fault::NoParent)) => {}
        Err(failure) => return Err(failure),
    }
    let write = || store(path, content, None);
    match write() {
        // Neither route promises to make directories. The second write shows whether one did.
        Err(Failure::File(Fault::NotFound)) => {
            let body = json!({"command": "create", "path": path, "file_text": ""});
            client::send(&client::post("/v1/file/str_replace_editor", &body))?;
            write()
        }
        written => written,
    }
}

pub fn entries(path: &str) -> Outcome<Vec<Entry>> {
    let listed = call("/v1/file/list", &json!({"path": path, "include_permissions": true}))?;
    let text = |value: &Value| value.as_str().map(client::quoted);
    let entry = |file: &Value| {
        Some(Entry {
            name: file["name"].as_str()?.into(),
            directory: file["is_directory"].as_bool()?,
            size: file["size"].as_u64(),
            modified: text(&file["modified_time"]),
            permissions: text(&file["permissions"]),
        })
    };
    Ok(files_of(&listed).map(entry).collect::<Option<_>>().ok_or_else(client::unreadable)?)
}

pub fn find(path: &str, glob: &str, most: u32) -> Outcome<Found> {
    let body = json!({
        "path": path,
        "pattern": glob,
        "include_hidden": true,
        "include_metadata": false,
        "max_results": most,
    });
    let found = call("/v1/file/glob", &body)?;
    // The server may give the directory with its links resolved.
    let bases = [found["path"].as_str().unwrap_or(path), path];
    let bases = bases.map(|base| format!("{}/", base.trim_end_matches('/')));
    let relative = |file: &Value| {
        let whole = file["path"].as_str()?;
        Some(bases.iter().find_map(|base| whole.strip_prefix(base)).unwrap_or(whole).to_string())
    };
    let paths = files_of(&found).map(relative).collect::<Option<_>>();
    Ok(Found { paths: paths.ok_or_else(client::unreadable)?, complete: found["truncated"] != true })
}

/// A path's entry in its directory. The server has no call for one path alone.
fn entry(path: &str) -> Outcome<Option<Entry>> {
    let Some((parent, name)) = path.rsplit_once('/').filter(|(_, name)| !name.is_empty()) else {
        return Err(Fault::IsDirectory.into());
    };
    match entries(if parent.is_empty() { "/" } else { parent }) {
        Err(Failure::File(Fault::NotFound)) => Err(Fault::NoParent.into()),
        entries => Ok(entries?.into_iter().find(|entry| entry.name == name)),
    }
}

fn files_of(data: &Value) -> impl Iterator<Item = &Value> {
    data["files"].as_array().into_iter().flatten()
}

fn call(route: &str, body: &Value) -> Outcome<Value> {
    data(Envelope::open(&client::send(&client::post(route, body))?)?)
}

/// A failure's `data` would also pass for an empty listing, so `success` is read first.
fn data(Envelope { success, message, data }: Envelope) -> Outcome<Value> {
    if success {
        return if data.is_object() { Ok(data) } else { Err(client::unreadable().into()) };
    }
    Err(Failure::File(match data["error_type"].as_str().unwrap_or_default() {
        "not_found" => Fault::NotFound,
        "already_exists" => Fault::Exists,
        "permission_denied" | "read_only_filesystem" => Fault::Denied,
        "invalid_target" if data["errno_name"] == "EISDIR" => Fault::IsDirectory,
        "invalid_target" => Fault::NotDirectory,
        _ => Fault::System(data["message"].as_str().map_or(message, client::quoted)),
    }))
}
