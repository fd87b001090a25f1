//! `belfry backup` and `belfry restore`.

use std::path::PathBuf;

use anyhow::Result;
use belfry_store::backup::{self, Contents, Manner};

use crate::{data, print};

#[derive(clap::Args)]
pub struct Backup {
    /// The file to write. It holds the key to every secret, so keep it as you would a password
    file: PathBuf,
    /// Replace an earlier backup of that name
    #[arg(long)]
    overwrite: bool,
    /// Leave the key out. Restoring then needs SECRET_KEY, or the key file in DATA_DIR
    #[arg(long)]
    without_key: bool,
    #[command(flatten)]
    data: data::Args,
}

#[derive(clap::Args)]
pub struct Restore {
    /// A file that `belfry backup` wrote, from either kind of database
    file: PathBuf,
    /// Delete the data that is there now
    #[arg(long)]
    replace: bool,
    /// Only verify the file
    #[arg(long, conflicts_with = "replace")]
    check: bool,
    #[command(flatten)]
    data: data::Args,
}

impl Backup {
    pub async fn run(self) -> Result<()> {
        let manner = Manner { with_key: !self.without_key, overwrite: self.overwrite };
        let contents = backup::take(&self.data.options(), &self.file, manner).await?;
        print(&format!("Wrote {}: {}\n", self.file.display(), describe(&contents)))
    }
}

impl Restore {
    pub async fn run(self) -> Result<()> {
        let (deed, contents) = match self.check {
            true => ("Verified", backup::verify(&self.file)?),
            false => {
                ("Restored", backup::restore(&self.data.options(), &self.file, self.replace).await?)
            }
        };
        print(&format!("{deed} {}: {}\n", self.file.display(), describe(&contents)))
    }
}

fn describe(Contents { format, taken_at, has_key, rows }: &Contents) -> String {
    let all: u64 = rows.iter().map(|(_, rows)| rows).sum();
    let monitors = rows.iter().find(|(table, _)| table == "monitors").map_or(0, |(_, rows)| *rows);
    let plural = if monitors == 1 { "" } else { "s" };
    let key = if *has_key { "with" } else { "without" };
    format!(
        "{monitors} monitor{plural}, {all} rows, format {format}, {key} the key, as of {taken_at}"
    )
}
