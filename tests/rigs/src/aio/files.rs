//! The file routes. A failure comes under status 200, except from a download.

use super::server::{Answer, Call, refused, succeeded};
use super::{Fault, Shared};
use axum::body::Body;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Seek, SeekFrom, Write};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::Command;
use tokio_util::io::ReaderStream;

const SCRATCH: &str = "/tmp/agent-";
const SHELL_NAME_LENGTH: usize = 16;
/// The server is written in Python, so Python says what a glob matches.
const GLOB: &str = "import json, pathlib, sys
found = pathlib.Path(sys.argv[1]).glob(sys.argv[2])
print(json.dumps(sorted(str(path) for path in found if path.is_file())))";

/// The start that all scratch paths of one shell have in common.
pub fn scratch_of(path: &str) -> Option<&str> {
    let name = path.strip_prefix(SCRATCH)?.get(..SHELL_NAME_LENGTH)?;
    name.chars().all(|c| c.is_ascii_hexdigit()).then(|| &path[..SCRATCH.len() + name.len()])
}

pub fn download(shared: &Shared, call: &Call) -> Answer {
    let opened = inside(shared, &call.query["path"]).and_then(|path| match path.metadata()? {
        metadata if metadata.is_file() => Ok((File::open(path)?, metadata.len())),
        _ => Err(ErrorKind::InvalidInput.into()),
    });
    let (mut file, size) = match opened {
        Ok(opened) => opened,
        Err(error) if error.kind() == ErrorKind::NotFound => return refused(404, "no such file"),
        Err(error) if error.kind() == ErrorKind::PermissionDenied => return refused(403, "denied"),
        Err(_) => return refused(400, "not a file"),
    };
    let range = call.headers.get(header::RANGE).filter(|_| call.fault != Some(Fault::NoRanges));
    let from = range.and_then(|it| it.to_str().ok()?.strip_prefix("bytes=")?.strip_suffix('-'));
    let status = match from.map(|from| from.parse().unwrap()) {
        Some(from) if from >= size => return refused(416, "past the end"),
        Some(from) => {
            file.seek(SeekFrom::Start(from)).map(|_| StatusCode::PARTIAL_CONTENT).unwrap()
        }
        None => StatusCode::OK,
    };
    let stream = ReaderStream::with_capacity(tokio::fs::File::from_std(file), 1 << 18);
    Answer::Other((status, Body::from_stream(stream)).into_response())
}

pub fn list(shared: &Shared, body: &Value) -> Answer {
    operate(shared, "list", &body["path"], |path| {
        let mut files = Vec::new();
        for entry in fs::read_dir(path)? {
            let (name, path) = entry.map(|entry| (entry.file_name(), entry.path()))?;
            let metadata = path.metadata().or_else(|_| path.symlink_metadata())?;
            let permissions = format!("{:o}", metadata.mode() & 0o777);
            files.push(json!({
                "name": name.to_string_lossy(),
                "path": path.to_string_lossy(),
                "is_directory": metadata.is_dir(),
                "size": metadata.is_file().then_some(metadata.len()),
                "modified_time": metadata.mtime().to_string(),
                "permissions": (body["include_permissions"] == true).then_some(permissions),
            }));
        }
        let directories = files.iter().filter(|file| file["is_directory"] == true).count();
        Ok(json!({
            "path": path,
            "total_count": files.len(),
            "directory_count": directories,
            "file_count": files.len() - directories,
            "files": files,
        }))
    })
}

pub fn glob(shared: &Shared, body: &Value) -> Answer {
    operate(shared, "glob", &body["path"], |path| {
        fs::read_dir(path)?;
        let pattern = body["pattern"].as_str().unwrap();
        let ran =
            Command::new("python3").args(["-I", "-c", GLOB]).arg(path).arg(pattern).output()?;
        let mut found: Vec<String> = serde_json::from_slice(&ran.stdout)?;
        let base = path.as_os_str().len();
        found.retain(|file| body["include_hidden"] == true || !file[base..].contains("/."));
        let most = body["max_results"].as_u64().unwrap_or(5000) as usize;
        let describe = |file: &String| json!({"path": file, "name": file.rsplit('/').next()});
        let files: Vec<_> = found.iter().take(most).map(describe).collect();
        Ok(json!({
            "path": path,
            "pattern": pattern,
            "total_count": files.len(),
            "truncated": found.len() > most,
            "files": files,
        }))
    })
}

pub fn write(shared: &Shared, Call { body, fault, .. }: &Call) -> Answer {
    operate(shared, "write", &body["file"], |path| {
        let content = body["content"].as_str().unwrap();
        let bytes = match body["encoding"].as_str() {
            Some("base64") => BASE64_STANDARD.decode(content).map_err(io::Error::other)?,
            _ => content.into(),
        };
        if matches!(fault, Some(Fault::DiskFull | Fault::Crash)) {
            fs::write(path, &bytes[..bytes.len() / 2])?;
            return Err(ErrorKind::StorageFull.into());
        }
        if *fault != Some(Fault::NoParents) {
            fs::create_dir_all(path.parent().unwrap())?;
        }
        fs::write(path, &bytes)?;
        Ok(json!({"file": path, "bytes_written": bytes.len()}))
    })
}

/// The editor's `create`.
pub fn create(shared: &Shared, body: &Value) -> Answer {
    operate(shared, "create", &body["path"], |path| {
        assert_eq!(body["command"], "create", "the stand-in's editor only creates");
        fs::create_dir_all(path.parent().unwrap())?;
        File::create_new(path)?.write_all(body["file_text"].as_str().unwrap_or("").as_bytes())?;
        Ok(json!({"output": "File created", "path": path, "prev_exist": false}))
    })
}

fn operate(
    shared: &Shared,
    operation: &str,
    path: &Value,
    work: impl FnOnce(&Path) -> io::Result<Value>,
) -> Answer {
    let error = match inside(shared, path.as_str().unwrap()).and_then(work) {
        Ok(data) => return succeeded(data),
        Err(error) => error,
    };
    let (error_type, errno_name) = match error.kind() {
        ErrorKind::NotFound => ("not_found", "ENOENT"),
        ErrorKind::PermissionDenied => ("permission_denied", "EACCES"),
        ErrorKind::AlreadyExists => ("already_exists", "EEXIST"),
        ErrorKind::IsADirectory => ("invalid_target", "EISDIR"),
        ErrorKind::NotADirectory => ("invalid_target", "ENOTDIR"),
        ErrorKind::StorageFull => ("no_space_left", "ENOSPC"),
        _ => ("io_error", "EIO"),
    };
    let message = error.to_string();
    let data = json!({
        "path": path,
        "operation": operation,
        "message": message,
        "error_type": error_type,
        "errno_name": errno_name,
    });
    Answer::Json(json!({"success": false, "message": message, "data": data}))
}

/// The rest of this machine does not exist for the file routes.
fn inside<'a>(shared: &Shared, path: &'a str) -> io::Result<&'a Path> {
    let is_own = Path::new(path).starts_with(shared.home.path()) || scratch_of(path).is_some();
    if is_own && !path.contains("/..") {
        Ok(Path::new(path))
    } else {
        Err(ErrorKind::NotFound.into())
    }
}
