//! A database of the benchmark's own, on a PostgreSQL server that is already running.

use anyhow::{Context, Result};
use reqwest::Url;
use sqlx::{AssertSqlSafe, Connection, Executor, PgConnection};

pub struct Database {
    pub url: Url,
    name: String,
    server: Url,
}

impl Database {
    pub async fn create(server: &Url) -> Result<Self> {
        let (name, mut url) = (format!("belfry_bench_{:x}", fastrand::u64(..)), server.clone());
        run(server, format!("CREATE DATABASE {name}")).await?;
        url.set_path(&name);
        Ok(Self { url, name, server: server.clone() })
    }

    /// Does what the server would have done by itself, had the rows come over months.
    pub async fn settle(&self) -> Result<()> {
        run(&self.url, "VACUUM ANALYZE".into()).await
    }

    pub async fn remove(self) -> Result<()> {
        run(&self.server, format!("DROP DATABASE {} WITH (FORCE)", self.name)).await
    }
}

async fn run(url: &Url, sql: String) -> Result<()> {
    let mut connection = PgConnection::connect(url.as_str()).await.context("no PostgreSQL")?;
    connection.execute(AssertSqlSafe(sql)).await?;
    Ok(())
}
