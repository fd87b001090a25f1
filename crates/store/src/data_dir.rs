//! The data directory: the database file, the key, this node's name and its lock. Only its owner
//! can read any of them.

use std::fs::{self, DirBuilder, File, OpenOptions, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use crate::{Error, Result};

pub struct DataDir(PathBuf);

impl DataDir {
    pub fn open(path: &Path) -> Result<Self> {
        DirBuilder::new().recursive(true).mode(0o700).create(path).map_err(at(path))?;
        Ok(Self(path.to_owned()))
    }

    pub fn database(&self) -> Result<PathBuf> {
        let path = self.0.join("belfry.db");
        // Closing any handle to the file drops SQLite's locks on it, so only a new one is opened.
        if !path.exists() {
            open_private(&path).map_err(at(&path))?;
        }
        Ok(path)
    }

    /// The hex text in the file `name`, which is `bytes` random bytes the first time.
    pub fn random_once(&self, name: &str, bytes: usize) -> Result<String> {
        let path = self.0.join(name);
        let read_or_make = || {
            let mut file = open_private(&path)?;
            file.lock()?;
            if file.metadata()?.len() == 0 {
                let mut random = vec![0; bytes];
                aws_lc_rs::rand::fill(&mut random).map_err(io::Error::other)?;
                file.write_all(hex::encode(random).as_bytes())?;
                file.sync_all()?;
                File::open(&self.0)?.sync_all()?;
            }
            fs::read_to_string(&path)
        };
        Ok(read_or_make().map_err(at(&path))?.trim().to_owned())
    }

    /// Held until the file is dropped or the process ends, however it ends.
    pub fn lock(&self) -> Result<File> {
        let path = self.0.join("lock");
        let file = open_private(&path).map_err(at(&path))?;
        match file.try_lock() {
            Ok(()) => Ok(file),
            Err(TryLockError::WouldBlock) => Err(Error::InUse(self.0.clone())),
            Err(TryLockError::Error(cause)) => Err(Error::File { path, cause }),
        }
    }
}

fn open_private(path: &Path) -> io::Result<File> {
    OpenOptions::new().append(true).create(true).mode(0o600).open(path)
}

fn at(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |cause| Error::File { path: path.to_owned(), cause }
}
