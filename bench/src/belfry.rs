//! `belfry serve` on a configuration document and new data.

use std::ffi::OsStr;
use std::fs;
use std::net::SocketAddr;
use std::path::Path;

use anyhow::Result;
use belfry_domain::Secret;
use belfry_store::{Options, Store};
use serde_json::Value;
use tempfile::TempDir;
use tokio::process::Command;

use crate::Bench;
use crate::process::{self, Process};

pub struct Belfry {
    pub process: Process,
    pub folder: TempDir,
    pub address: SocketAddr,
    variables: Vec<(String, String)>,
}

impl Belfry {
    /// Returns once it listens.
    pub async fn serve(
        bench: &Bench,
        document: &Value,
        variables: &[(&str, &str)],
    ) -> Result<Self> {
        let folder = process::folder()?;
        fs::write(folder.path().join("belfry.json"), document.to_string())?;
        Self::serve_in(bench, folder, variables).await
    }

    /// On the document and the data that an earlier run left in `folder`.
    pub async fn serve_in(
        bench: &Bench,
        folder: TempDir,
        variables: &[(&str, &str)],
    ) -> Result<Self> {
        let address = process::free_address()?;
        let mut command = command(bench, folder.path(), variables);
        command.args(["serve", "--config", "belfry.json"]);
        command.env("HOST", address.ip().to_string()).env("PORT", address.port().to_string());
        let mut process = Process::start(&mut command, folder.path())?;
        process.until(|process| process.log().contains("listening url=").then_some(())).await?;
        let variables =
            variables.iter().map(|&(name, value)| (name.into(), value.into())).collect();
        Ok(Self { process, folder, address, variables })
    }

    /// Another `belfry`, on the same data.
    pub fn command(&self, bench: &Bench) -> Command {
        command(bench, self.folder.path(), &self.variables)
    }

    /// A new write token.
    pub async fn token(&self, bench: &Bench) -> Result<String> {
        let mut command = self.command(bench);
        let token =
            process::finish(command.args(["token", "create", "--scope", "write", "--notify"]))
                .await?;
        Ok(token.trim().to_owned())
    }

    /// Where the first admin is made.
    pub async fn setup_link(&mut self) -> Result<String> {
        let link = |log: String| {
            log.split_whitespace().find(|it| it.contains("/setup?")).map(String::from)
        };
        self.process.until(|process| link(process.log())).await
    }
}

/// `belfry` in `folder`, which also holds its data.
pub fn command(
    bench: &Bench,
    folder: &Path,
    variables: &[(impl AsRef<OsStr>, impl AsRef<OsStr>)],
) -> Command {
    let mut command = process::command(&bench.belfry);
    command.current_dir(folder).env("DATA_DIR", folder);
    command.envs(variables.iter().map(|(name, value)| (name, value)));
    command
}

/// The SQLite store in `folder`, opened in this process.
pub async fn store(folder: &Path) -> Result<Store> {
    store_at(folder, None).await
}

pub async fn store_at(folder: &Path, database_url: Option<&str>) -> Result<Store> {
    let database_url = database_url.map(Secret::new);
    Ok(Store::open(&Options { data_dir: folder.into(), database_url, secret_key: None }).await?)
}
