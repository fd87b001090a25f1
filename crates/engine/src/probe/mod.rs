//! `belfry probe`: the scheduler, away from the recorder. It decides nothing, and keeps nothing on
//! disk. Its checks go on while the server is out of reach, and are sent when it is back.

mod buffer;
mod clock;

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use belfry_checks::Settings;
use belfry_domain::check::{Blindness, Outcome};
use belfry_domain::text::span;
use belfry_domain::time::MINUTE;
use belfry_domain::{Cause, Check};
use belfry_net::{Clock, Network};
use belfry_ops::probes::{Answer, Assignment, Call, Receipt};
use serde_json::from_value;
use tokio::sync::Notify;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender};
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;

pub use self::buffer::Batch;
use self::buffer::Buffer;
use self::clock::ServerTime;
use crate::Failure;
use crate::scheduler::{Job, Order, Roster, Round, Scheduler};

const TRY_AGAIN: Duration = Duration::from_secs(1);
/// Each batch costs the server a write to disk, so checks wait this long for company.
const BETWEEN_BATCHES: Duration = Duration::from_millis(400);
/// How long the last checks get to leave at shutdown.
const LEAVING: Duration = Duration::from_secs(3);
/// Certificates' dates are judged by the machine's clock, which may be this far out.
const TOLERATED_SKEW: Duration = MINUTE;

/// The way to the server.
pub trait Link {
    fn call(&self, call: &Call) -> impl Future<Output = Result<Answer, Setback>>;
    fn send(&self, batch: &Batch) -> impl Future<Output = Result<Receipt, Setback>>;
}

pub enum Setback {
    /// The token is no location's, so there is no use in going on.
    Unauthorized,
    /// The same request would be refused again.
    Refused(String),
    /// For something on the way, such as a proxy.
    TooLarge,
    Passing(String),
}

impl Setback {
    fn reason(&self) -> &str {
        match self {
            Self::Unauthorized => "the token is refused",
            Self::TooLarge => "the request is too large",
            Self::Refused(reason) | Self::Passing(reason) => reason,
        }
    }
}

pub struct Options {
    pub network: Network,
    /// The machine's own.
    pub clock: Clock,
    /// What answers whenever the probe's own link works.
    pub canary: Option<Settings>,
}

struct Probe<L> {
    link: L,
    own_clock: Clock,
    time: Arc<ServerTime>,
    buffer: RefCell<Buffer>,
    has_checks: Notify,
    /// So that trouble with sending is logged once.
    is_stuck: Cell<bool>,
}

/// Runs until `stop`, or until the server refuses the token.
pub async fn run(
    link: impl Link,
    options: Options,
    stop: CancellationToken,
) -> Result<(), Failure> {
    let time = Arc::new(ServerTime::new());
    let told = time.clone();
    let Scheduler { orders, mut rounds } =
        Scheduler::start(options.network, Clock::new(move || told.now()))?;
    orders.send(vec![Order::Canary(options.canary)]).unwrap_or_default();
    let (buffer, has_checks, is_stuck) = (Buffer::new().into(), Notify::new(), false.into());
    let probe = Probe { link, own_clock: options.clock, time, buffer, has_checks, is_stuck };

    tokio::select! {
        () = stop.cancelled() => {}
        () = probe.listen(&orders) => {
            return Err("the server knows no location with this token; it may have been replaced".into());
        }
        () = probe.gather(&mut rounds) => return Err("the scheduler has ended".into()),
        () = probe.keep_sending() => {}
    }
    if timeout(LEAVING, probe.send_all()).await.is_err() {
        tracing::warn!(checks = probe.buffer.borrow().len(), "stopping with checks unsent");
    }
    Ok(())
}

impl<L: Link> Probe<L> {
    /// Passes the server's wishes on to the scheduler, for as long as the token is good.
    async fn listen(&self, scheduler: &UnboundedSender<Vec<Order>>) {
        let mut call = Call { version: env!("CARGO_PKG_VERSION").into(), mark: None };
        let (mut roster, mut is_connected) = (Roster::default(), None);
        loop {
            let asked_at = Instant::now();
            let Answer { now, location, mark, assignments, nudges } =
                match self.link.call(&call).await {
                    Ok(answer) => answer,
                    Err(Setback::Unauthorized) => return,
                    Err(setback) => {
                        if is_connected.replace(false) != Some(false) {
                            let error = setback.reason();
                            tracing::warn!(error, "cannot reach the server; will keep trying");
                        }
                        // It may come back with other data, as after a restore.
                        call.mark = None;
                        sleep(TRY_AGAIN).await;
                        continue;
                    }
                };
            self.time.learn(now, asked_at);
            if is_connected.replace(true) != Some(true) {
                tracing::info!(location, "connected");
                if let Some(skew) = self.skew() {
                    tracing::warn!(by = span(skew), "this machine's clock is wrong");
                }
            }
            let mut orders = assignments.map(|it| assign(&mut roster, it)).unwrap_or_default();
            orders.extend(nudges.into_iter().map(Order::from));
            scheduler.send(orders).unwrap_or_default();
            call.mark = Some(mark);
        }
    }

    async fn gather(&self, rounds: &mut UnboundedReceiver<Round>) {
        while let Some(round) = rounds.recv().await {
            for mut finished in round.finished {
                excuse_skew(&mut finished.check, self.skew());
                self.buffer.borrow_mut().push(&finished);
                self.has_checks.notify_one();
            }
        }
    }

    async fn keep_sending(&self) {
        loop {
            self.has_checks.notified().await;
            self.send_all().await;
            sleep(BETWEEN_BATCHES).await;
        }
    }

    /// Sends the checks that wait now, however long that takes.
    async fn send_all(&self) {
        let mut waiting = self.buffer.borrow().len();
        while waiting > 0 {
            let Some(batch) = self.buffer.borrow().batch() else { return };
            let asked_at = Instant::now();
            match self.link.send(&batch).await {
                Ok(receipt) => self.time.learn(receipt.now, asked_at),
                Err(Setback::TooLarge) if batch.checks.len() > 1 => {
                    self.buffer.borrow_mut().halve_batches();
                    continue;
                }
                Err(setback @ (Setback::Refused(_) | Setback::TooLarge)) => {
                    let (error, checks) = (setback.reason(), batch.checks.len());
                    tracing::error!(error, checks, "checks were refused");
                }
                Err(setback) => {
                    if !self.is_stuck.replace(true) {
                        tracing::warn!(
                            error = setback.reason(),
                            "cannot send checks; keeping them"
                        );
                    }
                    sleep(TRY_AGAIN).await;
                    continue;
                }
            }
            self.is_stuck.set(false);
            waiting = waiting.saturating_sub(batch.checks.len());
            let mut buffer = self.buffer.borrow_mut();
            buffer.forget_below(batch.first + batch.checks.len() as u64);
            if let checks @ 1.. = std::mem::take(&mut buffer.dropped) {
                tracing::warn!(checks, "the oldest checks were dropped to make room");
            }
        }
    }

    fn skew(&self) -> Option<Duration> {
        let (own, servers) = (self.own_clock.now(), self.time.now());
        Some(own.since(servers).max(servers.since(own))).filter(|skew| *skew > TOLERATED_SKEW)
    }
}

fn assign(roster: &mut Roster, assignments: Vec<Assignment>) -> Vec<Order> {
    let wanted: HashSet<_> = assignments.iter().map(|it| it.id).collect();
    let mut orders = roster.keep_only(|id| wanted.contains(&id));
    for Assignment { id, revision, rules, settings } in assignments {
        if roster.has(id, revision) {
            continue;
        }
        let read = from_value(rules).ok().zip(from_value(settings).ok());
        match read.and_then(|(rules, settings)| Job::new(id, revision, &rules, &settings)) {
            // Left to its turn after a restart, it could be late and drop out of the quorum.
            Some(job) => orders.extend(roster.put(job).into_iter().chain([Order::Hurry(id)])),
            None => {
                tracing::error!(monitor = id.0, "cannot read a monitor; upgrade this probe");
                orders.extend(roster.remove(id));
            }
        }
    }
    if !orders.is_empty() {
        tracing::info!(monitors = wanted.len(), "took new assignments");
    }
    orders
}

fn excuse_skew(check: &mut Check, skew: Option<Duration>) {
    if let Some(skew) = skew.filter(|_| check.outcome == Outcome::Failed(Cause::TlsExpired)) {
        let message = format!("The probe's clock is {} out, so it cannot judge dates", span(skew));
        *check = Check::new(check.at, Outcome::Blind(Blindness::Fault), message);
    }
}

#[cfg(test)]
mod tests;
