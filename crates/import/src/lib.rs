//! Another tool's file in; a configuration document, incidents and a stream of history out.
//!
//! Nothing is dropped or weakened without a [`Note`], and a note never quotes a value, which may be
//! a secret. A monitor that would fail only because of what it lost comes over paused.

mod channel;
mod document;
mod fields;
mod gatus;
mod item;
mod kuma;
mod monitor;
mod page;
mod references;
mod upptime;
mod variables;
mod vole;
mod yaml;

use std::fs::{File, Permissions};
use std::io::{self, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use belfry_domain::incident::Severity;
use belfry_domain::{Time, word_enum};
use tempfile::TempDir;

pub use self::document::Document;
use self::fields::Fields;
pub use self::item::{Fate, Note, Section};
pub use self::kuma::History;
pub use self::variables::Lookup;

/// In bytes. A database may have any size.
const LARGEST_TEXT: u64 = belfry_domain::document::LARGEST as u64;
const SQLITE: &[u8] = b"SQLite format 3\0";

word_enum! {
    pub enum Tool {
        Kuma = "Uptime Kuma",
        Gatus = "Gatus",
        Upptime = "Upptime",
        Vole = "Vigilant Vole",
    }
}

pub struct Import {
    pub tool: Tool,
    pub document: Document,
    /// Oldest first.
    pub incidents: Vec<Incident>,
    pub history: Option<History>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Incident {
    /// Its page's slug.
    pub page: String,
    pub title: String,
    pub body: String,
    pub severity: Severity,
    pub created_at: Time,
    pub resolved_at: Option<Time>,
}

/// Each reads on from the file's name.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot be read: {0}")]
    File(#[from] io::Error),
    #[error("is a database that cannot be read: {0}")]
    Database(#[from] rusqlite::Error),
    #[error("{0}")]
    Content(String),
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Import {
    /// Knows the tool by what the file holds. `variables` fills those of Gatus and Upptime.
    pub fn read(path: &Path, variables: Lookup) -> Result<Self> {
        let (mut file, mut bytes) = (File::open(path)?, Vec::new());
        file.by_ref().take(SQLITE.len() as u64).read_to_end(&mut bytes)?;
        if bytes == SQLITE {
            return kuma::read(path);
        }
        if file.take(LARGEST_TEXT).read_to_end(&mut bytes)? as u64 == LARGEST_TEXT {
            let most = LARGEST_TEXT >> 20;
            return Err(Error::Content(format!("is no database, and is larger than {most} MiB")));
        }
        match encoding_rs::UTF_8.decode(&bytes) {
            (text, _, false) => Self::of_text(&text, variables),
            _ => Err(Error::Content("is neither an SQLite database nor UTF-8 text".into())),
        }
    }

    pub fn of_text(text: &str, variables: Lookup) -> Result<Self> {
        // Gatus fills variables in before it parses, so its file need not be YAML until then.
        let filled = yaml::as_written(&variables::fill_as_gatus(text, variables)).map(Fields::of);
        let unreadable = match filled {
            Ok(file) if file.has_any(gatus::KEYS) => return Ok(gatus::read(file)),
            other => other.err(),
        };
        let file = Fields::of(yaml::typed(text).map_err(|error| unreadable.unwrap_or(error))?);
        let is_belfrys = file.0.get("settings").is_some_and(|it| it.get("history_days").is_some());
        let reason = if file.has_any(&["sites"]) {
            return Ok(upptime::read(Fields::of(yaml::as_written(text)?), variables));
        } else if file.has_any(gatus::KEYS) {
            "is not valid YAML once its variables are filled in; put them in quotes"
        } else if is_belfrys {
            "is Belfry's own configuration; use `belfry config apply`, or Settings, Configuration"
        } else if file.has_any(&["monitors", "notification_channels", "status_pages"]) {
            return Ok(vole::read(file));
        } else if file.has_any(&["monitorList"]) {
            "is Uptime Kuma's JSON backup, which lacks pages and history; import its kuma.db"
        } else {
            "is not Uptime Kuma's kuma.db, Gatus's configuration (with `endpoints`), Upptime's \
             (with `sites`) or Vigilant Vole's export (with `monitors`)"
        };
        Err(Error::Content(reason.into()))
    }

    fn of(tool: Tool, mut document: Document) -> Self {
        document.drop_loose_ends();
        Self { tool, document, incidents: Vec::new(), history: None }
    }
}

/// A temporary folder that only this user can look into, since these files hold secrets.
pub fn private_folder() -> io::Result<TempDir> {
    let permissions = Permissions::from_mode(0o700);
    tempfile::Builder::new().prefix("belfry-import-").permissions(permissions).tempdir()
}
