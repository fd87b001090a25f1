//! The data directory: the database file, the key, this node's name and its lock. Only its owner
//! can read any of them.

use std::fs::{self, DirBuilder, File, OpenOptions, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use belfry_domain::Secret;
use tempfile::NamedTempFile;

use crate::{Error, Result};

pub const KEY_FILE: &str = "secret.key";
const DATABASE: &str = "belfry.db";

pub struct DataDir(PathBuf);

impl DataDir {
    pub fn open(path: &Path) -> Result<Self> {
        DirBuilder::new().recursive(true).mode(0o700).create(path).map_err(at(path))?;
        Ok(Self(path.to_owned()))
    }

    pub fn has_database(path: &Path) -> bool {
        path.join(DATABASE).exists()
    }

    pub fn key_in(path: &Path) -> Option<Secret> {
        fs::read_to_string(path.join(KEY_FILE)).ok().map(|digits| Secret::new(digits.trim()))
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    pub fn database(&self) -> Result<PathBuf> {
        let path = self.file(DATABASE);
        // Closing any handle to the file drops SQLite's locks on it, so only a new one is opened.
        if !path.exists() {
            open_private(&path).map_err(at(&path))?;
        }
        Ok(path)
    }

    /// The hex text in the file `name`, which is `bytes` random bytes the first time.
    pub fn random_once(&self, name: &str, bytes: usize) -> Result<String> {
        let path = self.file(name);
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

    /// Under a name that nothing else has.
    pub fn keep_a_copy(&self, name: &str) -> Result<PathBuf> {
        let copy = || -> io::Result<_> {
            let mut copy = NamedTempFile::with_prefix_in(format!("{name}.old-"), &self.0)?;
            copy.write_all(&fs::read(self.file(name))?)?;
            copy.as_file().sync_all()?;
            Ok(copy.keep()?.1)
        };
        copy().map_err(at(&self.0))
    }

    /// Held until the file is dropped or the process ends, however it ends.
    pub fn lock(&self) -> Result<File> {
        let path = self.file("lock");
        let file = open_private(&path).map_err(at(&path))?;
        match file.try_lock() {
            Ok(()) => Ok(file),
            Err(TryLockError::WouldBlock) => Err(Error::InUse(self.0.clone())),
            Err(TryLockError::Error(cause)) => Err(Error::File { path, cause }),
        }
    }
}

/// A private file that gets its name when it is whole and on disk. Dropping it deletes it.
pub struct Staged {
    file: NamedTempFile,
    path: PathBuf,
}

impl Staged {
    pub fn beside(path: &Path) -> io::Result<Self> {
        let path = std::path::absolute(path)?;
        let mut builder = tempfile::Builder::new();
        let file = builder.prefix(".belfry-").suffix(".partial").tempfile_in(folder_of(&path))?;
        Ok(Self { file, path })
    }

    pub fn put_in_place(self, overwrite: bool) -> io::Result<()> {
        let Self { file, path } = self;
        file.as_file().sync_all()?;
        if overwrite { file.persist(&path) } else { file.persist_noclobber(&path) }?;
        File::open(folder_of(&path))?.sync_all()
    }
}

impl Write for Staged {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.as_file_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.as_file().sync_all()
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

fn open_private(path: &Path) -> io::Result<File> {
    OpenOptions::new().append(true).create(true).mode(0o600).open(path)
}

pub fn at(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |cause| Error::File { path: path.to_owned(), cause }
}
