//! The supervised loops that schedule, record, deliver and respond.
//!
//! A loop carries nothing that the store does not have. One that fails is started again and reads
//! where things stand, exactly as after a crash.

mod board;
mod bookmark;
mod checking;
mod clock;
mod deliver;
mod lookout;
pub mod probe;
mod pushes;
mod respond;
mod scheduler;
mod sharing;
mod supervisor;
mod upkeep;

use std::sync::Arc;
use std::time::Duration;

use belfry_net::{Clock, Network};
use belfry_ops::Ops;
use belfry_responder::words::Author;
use belfry_store::Store;
use tokio::task::JoinSet;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use crate::board::Board;
pub use crate::supervisor::Pulse;
use crate::supervisor::Supervisor;

const LEAVING: Duration = Duration::from_secs(1);

/// Why a loop ended before it was asked to. It is logged, and told to operators if it lasts.
type Failure = Box<dyn std::error::Error + Send + Sync>;

pub struct Engine {
    ops: Ops,
    board: Arc<Board>,
    author: Author,
}

impl Engine {
    pub fn new(store: Store, clock: Clock, network: Network) -> Self {
        let clock = agreed_clock(&store, clock);
        let board = Arc::new(Board::new(store.clone(), clock.now()));
        let ops = Ops { store, clock, network, runtime: board.clone() };
        Self { ops, board, author: Author::default() }
    }

    /// Has `author` word incidents, in place of the built-in writer alone.
    pub fn with_author(self, author: Author) -> Self {
        Self { author, ..self }
    }

    /// Operations that can ask this engine for live work.
    pub fn ops(&self) -> Ops {
        self.ops.clone()
    }

    /// Runs until `stop` is cancelled, and returns when all that was observed has been written.
    pub async fn run(self, stop: CancellationToken) {
        let Self { ops, board, author } = self;
        let store = ops.store.clone();
        let _stopped = board.stopped.clone().drop_guard();
        let supervisor = Supervisor { ops, loops: board.loops.clone(), stop };
        let shared = board.clone();
        let upkeep = move |ops, stop, pulse| upkeep::run(ops, shared.clone(), stop, pulse);
        let respond = move |ops, stop, pulse| respond::run(ops, author.clone(), stop, pulse);
        let shared = board.clone();
        let share = move |ops, stop, pulse| sharing::run(ops, shared.clone(), stop, pulse);
        let shared = board.clone();
        let pushes = move |ops, stop, pulse| pushes::run(ops, shared.clone(), stop, pulse);
        let shared = board.clone();
        let lookout = move |ops, stop, _| lookout::run(ops, shared.clone(), stop);
        let check = move |ops, stop, pulse| checking::run(ops, board.clone(), stop, pulse);

        let mut others = JoinSet::new();
        others.spawn(supervisor.keep("follow", follow));
        others.spawn(supervisor.keep("deliver", deliver::run));
        others.spawn(supervisor.keep("respond", respond));
        others.spawn(supervisor.keep("upkeep", upkeep));
        others.spawn(supervisor.keep("pushes", pushes));
        others.spawn(supervisor.keep("lookout", lookout));
        if store.is_shared() {
            others.spawn(supervisor.keep("share", share));
        }
        // On the caller's thread, a storm's long commit holds up no request, and the monitors can
        // reuse the memory that applying the configuration has just freed there.
        supervisor.keep("check", check).await;
        others.join_all().await;
        leave(&store).await;
    }
}

/// The time as every node that shares `store` tells it.
pub fn agreed_clock(store: &Store, own: Clock) -> Clock {
    let store = store.clone();
    Clock::new(move || store.agreed_time(own.now()))
}

/// Hands this node's work on. If that fails, the others notice its silence in a few seconds.
pub async fn leave(store: &Store) {
    if !matches!(timeout(LEAVING, store.leave()).await, Ok(Ok(()))) {
        tracing::warn!("could not hand this node's work on");
    }
}

/// Keeps this process in touch with the others that share its data, until the database fails.
pub async fn keep_in_touch(store: &Store, clock: &Clock) -> belfry_store::Result<()> {
    tokio::try_join!(store.follow(), store.attend(|| clock.now())).map(drop)
}

async fn follow(ops: Ops, stop: CancellationToken, _: Pulse) -> Result<(), Failure> {
    Ok(stop.run_until_cancelled(keep_in_touch(&ops.store, &ops.clock)).await.unwrap_or(Ok(()))?)
}
