//! Putting a backup in place of whatever is there, in one transaction.

use std::io::Write;
use std::path::Path;

use belfry_domain::Secret;
use itertools::Itertools;

use super::file::{Header, Item, Reader, Table};
use super::{Contents, open, verify};
use crate::data_dir::{DataDir, KEY_FILE, Staged, at};
use crate::migrations::{MIGRATIONS, Migration};
use crate::sealing::Key;
use crate::sql::{Value, quoted};
use crate::{Error, Options, Result, Sealed, Store, Tx};

/// Rows are inserted when this many bytes of them have been read.
const BATCH: usize = 1 << 20;

/// Data that is already there is an error, unless it is to be replaced.
pub async fn restore(options: &Options, path: &Path, replace: bool) -> Result<Contents> {
    let contents = verify(path)?;
    load(options, MIGRATIONS, path, replace).await.map(|()| contents)
}

pub(super) async fn load(
    options: &Options,
    migrations: &[Migration],
    path: &Path,
    replace: bool,
) -> Result<()> {
    let (mut file, header) = open(path)?;
    let key = key_for(&header, options)?;
    let store =
        Store::attach(&Options { secret_key: Some(key.clone()), ..options.clone() }).await?;
    let mut tx = store.write().await?;
    tx.sql.take_turns("belfry migrations").await?;
    let _alone = match tx.format().await? {
        None => store.occupy()?,
        Some(format) => {
            let alone = tx.exclude_servers().await?;
            if !replace {
                return Err(Error::HasData);
            }
            tx.sql.drop_tables(&[vec!["format".into()], format.tables.0].concat()).await?;
            alone
        }
    };

    tx.apply(&migrations[..header.format.min(migrations.len())]).await?;
    tx.fill(&mut file).await?;
    // Whoever held them is not running here.
    tx.execute("UPDATE leases SET expires_at = 0", params![]).await?;
    tx.apply(migrations).await?;

    if options.secret_key.is_some() {
        return tx.commit().await;
    }
    // The key that is there may be the only one to another database.
    if DataDir::key_in(&options.data_dir).is_some_and(|old| old.expose() != key.expose()) {
        let kept = store.data_dir().keep_a_copy(KEY_FILE)?;
        tracing::warn!(file = %kept.display(), "the key that the backup's replaces is kept");
    }
    // The key is on disk before the commit, so that only a rename is left to do after it.
    let key_file = store.data_dir().file(KEY_FILE);
    let mut staged = Staged::beside(&key_file).map_err(at(&key_file))?;
    staged
        .write_all(key.expose().as_bytes())
        .and_then(|()| staged.flush())
        .map_err(at(&key_file))?;
    tx.commit().await?;
    staged.put_in_place(true).map_err(at(&key_file))
}

/// The key that a server with these options will have once the backup is restored.
fn key_for(header: &Header, options: &Options) -> Result<Secret> {
    let given = options.secret_key.clone().or_else(|| header.key.as_deref().map(Secret::new));
    let key = given.or_else(|| DataDir::key_in(&options.data_dir)).ok_or(Error::BackupKey)?;
    let check = Sealed::from_hex(&header.key_check).ok_or(Error::BackupKey)?;
    Key::parse(key.expose())?.unseal::<()>(&check).map_err(|_| Error::BackupKey)?;
    Ok(key)
}

impl Tx {
    async fn fill(&mut self, file: &mut Reader) -> Result<()> {
        let mut unfilled = self.format().await?.map_or(Vec::new(), |format| format.tables.0);
        let unenforced = self.sql.suspend_references(&unfilled).await?;
        let mut next = file.read()?;
        while let Item::Table(table) = next {
            let place = unfilled.iter().position(|name| *name == table.name);
            unfilled.remove(place.ok_or_else(|| Error::OtherSchema(table.name.clone()))?);
            next = self.fill_table(&table, file).await?;
        }
        match (next, unfilled.pop()) {
            (Item::End, None) => self.sql.enforce_references(unenforced).await,
            (Item::End, Some(table)) => Err(Error::OtherSchema(table)),
            _ => Err(file.damaged("its parts are out of order")),
        }
    }

    /// Returns what follows the table's rows.
    async fn fill_table(&mut self, table: &Table, file: &mut Reader) -> Result<Item> {
        let columns = self.sql.columns(&table.name).await?;
        if !columns.iter().map(|column| &column.name).eq(&table.columns) {
            return Err(Error::OtherSchema(table.name.clone()));
        }
        // A migration may have given it a first row.
        self.execute(&format!("DELETE FROM {}", quoted(&table.name)), params![]).await?;
        self.sql.skip_ids(&table.name, table.last_id).await?;
        let names = table.columns.iter().map(|name| quoted(name)).join(", ");
        let head = format!("INSERT INTO {} ({names})", quoted(&table.name));
        let (mut values, mut bytes) = (Vec::new(), 0);
        loop {
            let following = match file.read()? {
                Item::Row(row) if row.len() == columns.len() => {
                    bytes += row.iter().map(weight).sum::<usize>();
                    values.extend(columns.iter().zip(row).map(|(it, value)| it.param(value)));
                    None
                }
                other => Some(other),
            };
            if following.is_some() || bytes >= BATCH {
                self.sql.insert_all::<()>(&head, &values, columns.len(), "").await?;
                (values, bytes) = (Vec::new(), 0);
            }
            if let Some(following) = following {
                return Ok(following);
            }
        }
    }
}

fn weight(value: &Value) -> usize {
    size_of::<Value>()
        + match value {
            Value::Text(text) => text.len(),
            Value::Bytes(bytes) => bytes.len(),
            Value::Null | Value::Int(_) | Value::Real(_) => 0,
        }
}
