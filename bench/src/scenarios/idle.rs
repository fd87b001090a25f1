//! Memory with nothing to watch.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use belfry_domain::time::MINUTE;
use serde_json::json;

use crate::Bench;
use crate::belfry::Belfry;
use crate::prometheus::Prometheus;
use crate::report::{Row, Target};
use crate::usage::megabytes;

const SETTLING: Duration = Duration::from_secs(10);

pub async fn run(bench: &Bench) -> Result<Vec<Row>> {
    let belfry = Belfry::serve(bench, &json!({ "version": 1 }), &[]).await?;
    let peer = Prometheus::start(&[], MINUTE, Path::new("")).await?;
    tokio::time::sleep(SETTLING).await;
    let [belfry, peer] = [belfry.process.usage()?, peer.usage()?].map(|it| megabytes(it.resident));
    Ok(vec![Row::new("Memory, idle", belfry, "MB", Target::AtMost(25.0)).beside(peer)])
}
