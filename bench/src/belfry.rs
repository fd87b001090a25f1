//! `belfry serve` on a configuration document and new data.

use std::fs;
use std::net::SocketAddr;
use std::path::Path;

use anyhow::Result;
use belfry_store::{Options, Store};
use serde_json::Value;
use tempfile::TempDir;

use crate::Bench;
use crate::process::{self, Process};

pub struct Belfry {
    pub process: Process,
    pub folder: TempDir,
    pub address: SocketAddr,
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
        let mut command = process::command(&bench.belfry);
        command.args(["serve", "--config", "belfry.json"]).envs(variables.iter().copied());
        command.env("DATA_DIR", folder.path());
        command.env("HOST", address.ip().to_string()).env("PORT", address.port().to_string());
        let mut process = Process::start(&mut command, folder.path())?;
        process.until(|process| process.log().contains("listening url=").then_some(())).await?;
        Ok(Self { process, folder, address })
    }

    /// A new write token.
    pub async fn token(&self, bench: &Bench) -> Result<String> {
        let mut command = process::command(&bench.belfry);
        command.args(["token", "create", "--scope", "write"]).env("DATA_DIR", self.folder.path());
        Ok(String::from_utf8(command.output().await?.stdout)?.trim().to_owned())
    }
}

/// The SQLite store in `folder`, opened in this process.
pub async fn store(folder: &Path) -> Result<Store> {
    let options = Options { data_dir: folder.into(), database_url: None, secret_key: None };
    Ok(Store::open(&options).await?)
}
