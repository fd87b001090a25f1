//! Where the data is.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};
use belfry_domain::Secret;
use belfry_net::{Clock, Network, Policy};
use belfry_ops::Ops;
use belfry_ops::runtime::Stopped;
use belfry_store::{Options, Store};
use tempfile::TempDir;

#[derive(clap::Args)]
#[group(id = "data")]
pub struct Args {
    /// The folder for the key, and for the database unless DATABASE_URL names a PostgreSQL one
    #[arg(long, env = "DATA_DIR", default_value = "./data")]
    pub data_dir: PathBuf,
}

impl Args {
    pub fn options(&self) -> Options {
        Options {
            data_dir: self.data_dir.clone(),
            database_url: secret("DATABASE_URL"),
            secret_key: secret("SECRET_KEY"),
        }
    }

    fn exists(&self) -> bool {
        self.data_dir.exists() || self.options().database_url.is_some()
    }

    /// For a command that has nothing to do on new data, so that a mistyped folder is not made.
    pub fn existing(&self) -> Result<&Self> {
        ensure!(self.exists(), "there is no data in {}; set DATA_DIR", self.data_dir.display());
        Ok(self)
    }

    /// So that looking at a file leaves no data folder behind. Keep what it returns until the end.
    pub fn borrow_if_new(&mut self) -> Result<Option<TempDir>> {
        let scratch = (!self.exists()).then(tempfile::tempdir).transpose()?;
        if let Some(scratch) = &scratch {
            self.data_dir = scratch.path().to_owned();
        }
        Ok(scratch)
    }

    pub async fn open(&self) -> Result<Store> {
        Ok(Store::open(&self.options()).await?)
    }

    /// For a command that works on the data itself. A running server follows what it changes.
    pub async fn ops(&self) -> Result<Ops> {
        let network = Network::new(Policy::default());
        Ok(Ops {
            store: self.open().await?,
            clock: Clock::system(),
            network,
            runtime: Arc::new(Stopped),
        })
    }
}

/// A secret comes only from the environment, since other users can read a process's flags. A blank
/// one counts as not set.
pub fn secret(variable: &str) -> Option<Secret> {
    let value = std::env::var(variable).ok()?;
    Some(Secret::new(value.trim())).filter(|secret| !secret.is_empty())
}
