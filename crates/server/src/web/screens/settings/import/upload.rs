//! The import form. Its files go to disk as they arrive, and are deleted when this is dropped.

use std::collections::HashMap;
use std::fmt::Display;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use belfry_import::Import;
use belfry_ops::import::{Options, Progress, Report};
use belfry_ops::{Error, Result};
use http::HeaderMap;
use multer::{Constraints, Field, Multipart, SizeLimit};
use tempfile::TempDir;
use tokio::io::AsyncWriteExt;
use tokio::time::timeout;

use crate::web::browser::header_text;
use crate::web::visit::Visit;

const LARGEST: u64 = 4 << 30;
const LARGEST_FIELD: u64 = 1 << 20;
const PATIENCE: Duration = Duration::from_secs(3600);
/// What the file is called here. SQLite finds its log by the ending of the second.
const NAMES: [&str; 2] = ["upload", "upload-wal"];

pub struct Upload {
    folder: TempDir,
    /// Never the server's own, which an admin could otherwise send anywhere.
    variables: HashMap<String, String>,
    options: Options,
}

impl Upload {
    pub async fn receive(headers: &HeaderMap, body: Body) -> Result<Self> {
        let boundary =
            multer::parse_boundary(header_text(headers, "content-type").unwrap_or_default());
        let limits = SizeLimit::new().whole_stream(LARGEST).per_field(LARGEST_FIELD);
        let limits = Constraints::new().size_limit(limits.for_field("file", LARGEST));
        let form =
            Multipart::with_constraints(body.into_data_stream(), boundary.map_err(broken)?, limits);
        let folder = belfry_import::private_folder().map_err(broken)?;
        let mut upload = Self { folder, variables: HashMap::new(), options: Options::default() };
        timeout(PATIENCE, upload.take(form)).await.map_err(broken)??;
        match upload.folder.path().join(NAMES[0]).exists() {
            true => Ok(upload),
            false => Err(Error::BadRequest("choose the file to import".into())),
        }
    }

    async fn take(&mut self, mut form: Multipart<'_>) -> Result<()> {
        while let Some(field) = form.next_field().await.map_err(broken)? {
            let name = field.name().unwrap_or_default().to_owned();
            if name == "file" {
                self.save(field).await?;
                continue;
            }
            let text = field.text().await.map_err(broken)?;
            match name.as_str() {
                "mute" => self.options.muted_days = text.parse().ok(),
                "overwrite" => self.options.overwrite = true,
                "variables" => self.variables = variables(&text),
                _ => {}
            }
        }
        Ok(())
    }

    async fn save(&self, mut field: Field<'_>) -> Result<()> {
        let name = match field.file_name().unwrap_or_default() {
            name if name.is_empty() || name.ends_with("-shm") => return Ok(()),
            name => NAMES[usize::from(name.ends_with("-wal"))],
        };
        let path = self.folder.path().join(name);
        if path.exists() {
            return Err(Error::BadRequest(
                "choose one file, or kuma.db with its kuma.db-wal".into(),
            ));
        }
        let mut file = tokio::fs::File::create(path).await.map_err(broken)?;
        while let Some(chunk) = field.chunk().await.map_err(broken)? {
            file.write_all(&chunk).await.map_err(broken)?;
        }
        file.flush().await.map_err(broken)
    }

    pub async fn import(
        self: &Arc<Self>,
        visit: &Visit,
        dry_run: bool,
        progress: impl Fn(Progress) + Send + Sync,
    ) -> Result<Report> {
        let upload = self.clone();
        let read = tokio::task::spawn_blocking(move || {
            let path = upload.folder.path().join(NAMES[0]);
            Import::read(&path, &|name| upload.variables.get(name).cloned())
        });
        let import = read.await.map_err(broken)?;
        let import = import.map_err(|error| Error::BadRequest(format!("the file {error}")))?;
        visit.ops.import(&visit.actor, import, Options { dry_run, ..self.options }, progress).await
    }
}

/// `NAME=value` on each line. A library for .env files would also fill in the server's variables.
fn variables(text: &str) -> HashMap<String, String> {
    let pairs = text.lines().filter_map(|line| line.split_once('='));
    let pair = |(name, value): (&str, &str)| {
        let value = value.trim();
        let quoted = ['"', '\''].iter().find_map(|it| value.strip_prefix(*it)?.strip_suffix(*it));
        (name.trim().trim_start_matches("export ").to_owned(), quoted.unwrap_or(value).to_owned())
    };
    pairs.map(pair).collect()
}

fn broken(cause: impl Display) -> Error {
    let most = LARGEST >> 30;
    Error::BadRequest(format!("the upload failed ({cause}); it may be up to {most} GiB"))
}
