//! `belfry page export`: a status page as files, to host where Belfry's own outage cannot reach it.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use belfry_ops::public::Reach;
use belfry_pages::{Document, Placement, Snapshot};
use url::Url;

use crate::data;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write a static copy of a published page from the local data
    Export(Export),
}

#[derive(clap::Args)]
pub struct Export {
    /// The page's slug
    slug: String,
    /// The folder to write into; the slug when left out
    #[arg(long, short, value_name = "FOLDER")]
    out: Option<PathBuf>,
    /// Where the copy will be hosted, for the links in its feeds; the page's own URL when left out
    #[arg(long)]
    url: Option<Url>,
    /// Copy a page that has a password, although the copy has none
    #[arg(long)]
    without_password: bool,
    #[command(flatten)]
    data: data::Args,
}

impl Command {
    pub async fn run(self) -> Result<()> {
        let Self::Export(export) = self;
        let snapshot = export.snapshot().await?;
        let folder = export.out.unwrap_or_else(|| export.slug.into());
        let count = write(&snapshot, &folder)
            .with_context(|| format!("cannot write into {}", folder.display()))?;
        crate::print(&format!("Wrote {count} files to {}\n", folder.display()))
    }
}

impl Export {
    async fn snapshot(&self) -> Result<Snapshot> {
        let (ops, slug) = (self.data.existing()?.ops().await?, &self.slug);
        let page = ops.store.read().await?.page_by_slug(slug).await?;
        let page = page.with_context(|| format!("there is no status page {slug}"))?;
        let publication = ops.publication(page.id, Reach::Everything, "http://localhost").await?;
        let publication = publication.with_context(|| format!("{slug} is not published"))?;
        ensure!(
            publication.password.is_none() || self.without_password,
            "{slug} has a password, and a copy cannot ask for it; pass --without-password to copy it"
        );
        let mut snapshot = publication.snapshot;
        if let Some(url) = &self.url {
            snapshot.page.url = url.as_str().trim_end_matches('/').to_owned();
        }
        Ok(snapshot)
    }
}

/// Each file is replaced whole, so the folder can be served while it is written.
fn write(snapshot: &Snapshot, folder: &Path) -> std::io::Result<usize> {
    let mut count = 0;
    for document in Document::all(snapshot) {
        let Some(rendered) = document.render(snapshot, Placement::Files) else { continue };
        let path = folder.join(document.path(Placement::Files));
        let draft = path.with_added_extension("new");
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(&draft, rendered.body)?;
        fs::rename(draft, path)?;
        count += 1;
    }
    remove_deleted_incidents(snapshot, folder).map(|()| count)
}

/// An incident that was taken off the page must not live on in a copy that is refreshed.
fn remove_deleted_incidents(snapshot: &Snapshot, folder: &Path) -> std::io::Result<()> {
    let files = match fs::read_dir(folder.join("incidents")) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        files => files?,
    };
    for file in files {
        let file = file?;
        let path = format!("incidents/{}", file.file_name().display());
        if let Some(Document::Incident(id)) = path.strip_suffix(".html").and_then(Document::at)
            && snapshot.incident(id).is_none()
        {
            fs::remove_file(file.path())?;
        }
    }
    Ok(())
}
