//! Copying all the data to a file and back. The file is the same from either engine, and rows
//! stream through, so that memory does not grow with the data.

mod file;
mod restore;
#[cfg(test)]
mod tests;

use std::path::Path;

use belfry_domain::Time;
use itertools::Itertools;

use self::file::{Header, Item, Reader, Table, Writer};
pub use self::restore::restore;
use crate::data_dir::DataDir;
use crate::migrations::{MIGRATIONS, Migration, now, refuse_newer};
use crate::{Error, Options, Result, Store};

#[derive(Debug, Clone, Copy)]
pub struct Manner {
    pub with_key: bool,
    /// An earlier backup of the same name may be replaced.
    pub overwrite: bool,
}

/// What a backup holds.
#[derive(Debug, Clone, PartialEq)]
pub struct Contents {
    pub format: usize,
    pub taken_at: Time,
    pub has_key: bool,
    /// How many each table has.
    pub rows: Vec<(String, u64)>,
}

impl Contents {
    fn new(Header { format, taken_at, key, .. }: &Header) -> Self {
        Self { format: *format, taken_at: *taken_at, has_key: key.is_some(), rows: Vec::new() }
    }
}

/// Copies one moment of the data, which a server may be using. It migrates nothing.
pub async fn take(options: &Options, path: &Path, manner: Manner) -> Result<Contents> {
    if options.database_url.is_none() && !DataDir::has_database(&options.data_dir) {
        return Err(Error::NoData);
    }
    write(&Store::attach(options).await?, MIGRATIONS, path, manner).await
}

pub(crate) async fn write(
    store: &Store,
    migrations: &[Migration],
    path: &Path,
    Manner { with_key, overwrite }: Manner,
) -> Result<Contents> {
    let mut db = store.snapshot().await?;
    let format = db.usable_format(migrations).await?.ok_or(Error::NoData)?;
    let header = Header {
        format: format.version,
        taken_at: now(),
        key_check: format.key_check.to_hex(),
        key: with_key.then(|| store.key().digits().expose().to_owned()),
    };
    let (mut contents, mut file) = (Contents::new(&header), Writer::create(path, overwrite)?);
    file.write(&Item::Header(header))?;
    for name in format.tables.0 {
        let columns = db.sql.columns(&name).await?.into_iter().map(|it| it.name).collect_vec();
        let last_id = db.sql.last_id(&name).await?;
        file.write(&Item::Table(Table { name: name.clone(), columns: columns.clone(), last_id }))?;
        let mut rows = 0;
        db.sql.scan(&name, &columns, |row| file.write(&Item::Row(row)).map(|()| rows += 1)).await?;
        contents.rows.push((name, rows));
    }
    file.finish().map(|()| contents)
}

/// Reads a whole backup, and fails unless it is intact and this version can restore it.
pub fn verify(path: &Path) -> Result<Contents> {
    let (mut file, header) = open(path)?;
    let mut contents = Contents::new(&header);
    loop {
        match (file.read()?, contents.rows.last_mut()) {
            (Item::Table(table), _) => contents.rows.push((table.name, 0)),
            (Item::Row(_), Some((_, rows))) => *rows += 1,
            (Item::End, _) => return refuse_newer(header.format, MIGRATIONS).map(|()| contents),
            _ => return Err(file.damaged("its parts are out of order")),
        }
    }
}

fn open(path: &Path) -> Result<(Reader, Header)> {
    let mut file = Reader::open(path)?;
    match file.read()? {
        Item::Header(header) => Ok((file, header)),
        _ => Err(file.damaged("it has no header")),
    }
}
