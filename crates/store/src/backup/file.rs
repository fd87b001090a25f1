//! The backup file: a line that names it, and then one checksummed zstd stream of [`Item`]s, each
//! in postcard after its length.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, ErrorKind, IntoInnerError, Read, Write};
use std::path::{Path, PathBuf};

use belfry_domain::Time;
use serde::{Deserialize, Serialize};

use crate::data_dir::{Staged, at};
use crate::sql::Value;
use crate::{Error, Result};

const NAME: &[u8] = b"Belfry backup, layout ";
const LAYOUT: &[u8] = b"1\n";
/// Far above any row, and a bound on what a damaged length can ask for.
const LARGEST_ITEM: usize = 256 << 20;

/// A header, then each table followed by its rows, and then the end.
#[derive(Serialize, Deserialize)]
pub enum Item {
    Header(Header),
    Table(Table),
    Row(Vec<Value>),
    End,
}

#[derive(Serialize, Deserialize)]
pub struct Header {
    pub format: usize,
    pub taken_at: Time,
    /// In hex, as is the key.
    pub key_check: String,
    pub key: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Table {
    pub name: String,
    pub columns: Vec<String>,
    pub last_id: i64,
}

/// Nothing has the file's name until it is finished.
pub struct Writer {
    path: PathBuf,
    overwrite: bool,
    stream: BufWriter<zstd::Encoder<'static, Staged>>,
}

impl Writer {
    /// `overwrite` lets it replace an earlier backup, and nothing else.
    pub fn create(path: &Path, overwrite: bool) -> Result<Self> {
        if path.symlink_metadata().is_ok() {
            if !path.is_file() || matches!(Reader::open(path), Err(Error::NotABackup(_))) {
                return Err(Error::InTheWay(path.into()));
            } else if !overwrite {
                return Err(Error::BackupExists(path.into()));
            }
        }
        let start = || {
            let mut file = Staged::beside(path)?;
            file.write_all(&[NAME, LAYOUT].concat())?;
            let mut stream = zstd::Encoder::new(file, zstd::DEFAULT_COMPRESSION_LEVEL)?;
            stream.include_checksum(true).map(|()| BufWriter::new(stream))
        };
        Ok(Self { path: path.into(), overwrite, stream: start().map_err(at(path))? })
    }

    pub fn write(&mut self, item: &Item) -> Result<()> {
        let bytes = postcard::to_stdvec(item).map_err(Error::unreadable)?;
        if bytes.len() > LARGEST_ITEM {
            return Err(Error::unreadable("a row is larger than 256 MiB"));
        }
        let length = self.stream.write_all(&(bytes.len() as u32).to_le_bytes());
        length.and_then(|()| self.stream.write_all(&bytes)).map_err(at(&self.path))
    }

    pub fn finish(mut self) -> Result<()> {
        self.write(&Item::End)?;
        let stream = self.stream.into_inner().map_err(IntoInnerError::into_error);
        let file = stream.and_then(zstd::Encoder::finish);
        file.and_then(|file| file.put_in_place(self.overwrite)).map_err(at(&self.path))
    }
}

pub struct Reader {
    path: PathBuf,
    stream: BufReader<zstd::Decoder<'static, BufReader<File>>>,
}

impl Reader {
    pub fn open(path: &Path) -> Result<Self> {
        let (file, mut line) = (File::open(path).map_err(at(path))?, Vec::new());
        (&file)
            .take((NAME.len() + LAYOUT.len()) as u64)
            .read_to_end(&mut line)
            .map_err(at(path))?;
        match line.strip_prefix(NAME) {
            Some(LAYOUT) => {}
            Some(_) => return Err(Error::UnknownLayout(path.into())),
            None => return Err(Error::NotABackup(path.into())),
        }
        let stream = BufReader::new(zstd::Decoder::new(file).map_err(at(path))?);
        Ok(Self { path: path.into(), stream })
    }

    /// The end is returned only if the checksum of all before it is right.
    pub fn read(&mut self) -> Result<Item> {
        self.decode().map_err(|cause| match cause.kind() {
            ErrorKind::UnexpectedEof => self.damaged("it is cut short"),
            _ => self.damaged(cause),
        })
    }

    pub fn damaged(&self, why: impl ToString) -> Error {
        Error::DamagedBackup { path: self.path.clone(), why: why.to_string() }
    }

    fn decode(&mut self) -> io::Result<Item> {
        let mut length = [0; 4];
        self.stream.read_exact(&mut length)?;
        let length = u32::from_le_bytes(length) as usize;
        if length > LARGEST_ITEM {
            return Err(io::Error::other("a row has an impossible length"));
        }
        let mut bytes = vec![0; length];
        self.stream.read_exact(&mut bytes)?;
        match postcard::from_bytes(&bytes).map_err(io::Error::other)? {
            Item::End if self.stream.read(&mut [0])? > 0 => {
                Err(io::Error::other("more follows its end"))
            }
            item => Ok(item),
        }
    }
}
