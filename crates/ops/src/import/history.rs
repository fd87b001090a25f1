//! An import's history: read on a thread of its own, and stored a batch at a time.

use std::ops::{ControlFlow, Range};

use belfry_domain::Time;
use belfry_domain::id::MonitorId;
use belfry_domain::past::Past;
use belfry_domain::time::DAY;
use belfry_import::History;
use itertools::Itertools;
use tokio::sync::mpsc;
use tokio::task::spawn_blocking;

use super::Options;
use crate::reference::labels_called;
use crate::settings::Settings;
use crate::{Directory, Error, Ops, Reference, Result, Writing};

/// The weight of one transaction, which a running server's writes may have to wait for.
const BATCH: usize = 30_000;

/// In single checks.
#[derive(Debug, Clone, Copy, Default)]
pub struct Progress {
    pub done: u64,
    pub total: u64,
}

pub struct Wanted {
    id: MonitorId,
    key: String,
    /// After what was imported before, and before Belfry first saw the monitor itself.
    time: Range<Time>,
}

/// Of the monitors with these keys.
pub async fn wanted(cx: &mut Writing<'_>, keys: Vec<String>) -> Result<Vec<Wanted>> {
    let labels = labels_called(&mut cx.tx, keys.iter().map(AsRef::as_ref).collect()).await?;
    let monitors = Directory::of_labels(&labels);
    let find = |key: String| Some((monitors.find("", &Reference::Name(key.clone())).ok()?, key));
    let found = keys.into_iter().filter_map(find).sorted().collect_vec();
    let ids = found.iter().map(|(id, _)| *id).collect_vec();
    let (imported, watched) = (cx.tx.imported_times(&ids).await?, cx.tx.watched_since(&ids).await?);
    let wanted = found.into_iter().map(|(id, key)| {
        let start = imported.get(&id).map_or(Time::EPOCH, |time| time.end);
        Wanted { id, key, time: start..watched.get(&id).copied().unwrap_or(cx.now) }
    });
    Ok(wanted.filter(|it| !it.time.is_empty()).collect())
}

/// Returns how many single checks it brought, or would bring.
pub async fn bring(
    ops: &Ops,
    history: History,
    wanted: Vec<Wanted>,
    options: Options,
    progress: impl Fn(Progress),
) -> Result<u64> {
    let counting = spawn_blocking(move || {
        let total =
            wanted.iter().map(|it| history.count(&it.key, &it.time)).sum::<Result<u64, _>>();
        total.map(|total| (total, history, wanted))
    });
    let (total, history, wanted) = counting.await.map_err(unreadable)?.map_err(unreadable)?;
    if options.dry_run {
        return Ok(total);
    }
    let kept_days = Settings::load(&mut ops.store.read().await?).await?.history_days;
    let kept_since = ops.clock.now() - DAY * kept_days;

    let (sender, mut stretches) = mpsc::channel(1);
    let reading = spawn_blocking(move || read(&history, wanted, &sender));
    let (mut batch, mut weight, mut done) = (Vec::new(), 0, 0);
    progress(Progress { done, total });
    while let Some((id, past)) = stretches.recv().await {
        (weight, done) = (weight + past.weight(), done + past.checks.len() as u64);
        batch.push((id, past));
        if weight >= BATCH {
            ops.store.import_history(std::mem::take(&mut batch), kept_since).await?;
            weight = 0;
            progress(Progress { done, total });
        }
    }
    if !batch.is_empty() {
        ops.store.import_history(batch, kept_since).await?;
    }
    reading.await.map_err(unreadable)?.map_err(unreadable)?;
    Ok(done)
}

fn read(
    history: &History,
    wanted: Vec<Wanted>,
    to: &mpsc::Sender<(MonitorId, Past)>,
) -> belfry_import::Result<()> {
    for Wanted { id, key, time } in wanted.into_iter().take_while(|_| !to.is_closed()) {
        history.read(&key, time, |past| match to.blocking_send((id, past)) {
            Ok(()) => ControlFlow::Continue(()),
            Err(_) => ControlFlow::Break(()),
        })?;
    }
    Ok(())
}

fn unreadable(cause: impl ToString) -> Error {
    Error::BadRequest(format!("its history did not all come over: the file {}", cause.to_string()))
}
