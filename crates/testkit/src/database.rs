//! An empty database for one test: SQLite, or PostgreSQL when `TEST_DATABASE_URL` names a server.

use belfry_domain::Secret;
use belfry_store::{Options, Store};
use sqlx::{AssertSqlSafe, Connection, Executor, PgConnection};
use tempfile::TempDir;

/// Keep it for as long as the store is in use.
pub struct TestDatabase {
    pub options: Options,
    _folder: TempDir,
}

impl TestDatabase {
    pub async fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let database_url = match std::env::var("TEST_DATABASE_URL") {
            Ok(server) => Some(own_schema(&server).await),
            Err(_) => None,
        };
        let options = Options { data_dir: folder.path().into(), database_url, secret_key: None };
        Self { options, _folder: folder }
    }

    pub async fn open(&self) -> Store {
        Store::open(&self.options).await.unwrap()
    }

    /// The variables that point the binary at this database.
    pub fn variables(&self) -> Vec<(&'static str, String)> {
        let url = self.options.database_url.iter().map(|url| ("DATABASE_URL", url.expose().into()));
        url.chain([("DATA_DIR", self.options.data_dir.display().to_string())]).collect()
    }
}

async fn own_schema(server: &str) -> Secret {
    let schema = format!("test_{:x}", fastrand::u64(..));
    let mut connection = PgConnection::connect(server).await.expect("PostgreSQL is running");
    connection.execute(AssertSqlSafe(format!("CREATE SCHEMA {schema}"))).await.unwrap();
    let separator = if server.contains('?') { '&' } else { '?' };
    Secret::new(format!("{server}{separator}options=-c%20search_path%3D{schema}"))
}
