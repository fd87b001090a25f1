//! Turning news into signals, and running the responder on them.

mod evidence;
mod platform;
#[cfg(test)]
mod tests;
mod tools;

use std::sync::Arc;
use std::time::Duration;

use belfry_domain::signal::{Condition, Signal, Source, Symptom};
use belfry_domain::status::{Change, News};
use belfry_domain::{Cause, Time};
use belfry_ops::Ops;
use belfry_ops::responder::platform::KEY;
use belfry_responder::words::Author;
use belfry_responder::{Responder, Settings};
use belfry_store::Tx;
use tokio_util::sync::CancellationToken;

use self::platform::OwnPages;
use crate::{Failure, Pulse};

/// Runs inside the transaction that commits `news`, so no crash can part an outage from its signal.
pub async fn signal(tx: &mut Tx, news: &News, now: Time) -> belfry_store::Result<()> {
    let signals = news.changes.iter().filter_map(signal_of).collect();
    tx.record_signals(KEY, signals, now).await.map(drop)
}

/// Runs on every node until `stop`.
pub async fn run(
    ops: Ops,
    author: Author,
    stop: CancellationToken,
    pulse: Pulse,
) -> Result<(), Failure> {
    let pages = Arc::new(OwnPages { ops: ops.clone(), failing: <_>::default() });
    let responder = Responder {
        key: KEY.into(),
        store: ops.store,
        clock: ops.clock,
        platform: pages.clone(),
        operator: pages,
        author,
        settings: Settings { offers_drafts: true, ..Settings::default() },
        status: Arc::default(),
    };
    let watch = async {
        while !responder.status.is_stuck() {
            pulse.beat();
            tokio::time::sleep(Duration::from_secs(10)).await;
        }
        // The supervisor notices the silence, reports the stall and starts the loop again.
        std::future::pending().await
    };
    tokio::select! {
        () = responder.run(stop) => Ok(()),
        never = watch => never,
    }
}

fn signal_of(change: &Change) -> Option<Signal> {
    let condition = Condition::of(change.to)?;
    let outage = change.outage.filter(|_| condition.is_failing());
    let cause = outage.and_then(|outage| outage.cause);
    let status_code =
        change.status_code.or(change.diagnosis.as_ref().and_then(|it| it.status_code));
    let at = outage.map_or(change.at, |outage| outage.started_at);
    Some(Signal {
        symptom: symptom(cause, status_code, change.response_ms),
        is_doubted: change.doubted && condition.is_failing(),
        message: change.message.clone(),
        ..Signal::new(change.monitor_id, condition, at, Source::Checks)
    })
}

/// A status code is part of a symptom only when it is what was wrong.
fn symptom(cause: Option<Cause>, status_code: Option<u16>, latency_ms: Option<u32>) -> Symptom {
    let http_status = status_code.filter(|code| Some(Cause::of_http_status(*code)) == cause);
    Symptom { cause, http_status, latency_ms }
}
