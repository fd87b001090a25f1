//! Watching the other loops, and telling people when they cannot do their work.
//!
//! It writes nothing to the store and never waits on it to speak, since the store is the likeliest
//! thing to have failed.

mod messenger;

use std::collections::HashSet;
use std::fs::File;
use std::sync::Arc;
use std::time::Duration;

use belfry_domain::alert::{Alert, Event};
use belfry_domain::id::{ChannelId, MonitorId};
use belfry_domain::text::span;
use belfry_ops::Ops;
use itertools::Itertools;
use rustix::io::Errno;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

use self::messenger::Messenger;
use crate::Failure;
use crate::board::Board;
use crate::checking::{Sighting, StandIn};
use crate::supervisor::Ailment;

const TICK: Duration = Duration::from_secs(1);
/// What the stand-in sees within this time is one message to each channel.
const GATHERING: Duration = Duration::from_secs(5);
const MOST_LISTED: usize = 20;
const TITLE: &str = "Belfry cannot do its work";

pub async fn run(ops: Ops, board: Arc<Board>, stop: CancellationToken) -> Result<(), Failure> {
    let lookout = Lookout { messenger: Messenger::new(ops.clone()), ops, board };
    tokio::select! {
        () = lookout.keep_contacts() => {}
        () = lookout.watch_loops() => {}
        () = lookout.watch_descriptors() => {}
        () = stop.cancelled() => {}
    }
    Ok(())
}

/// What the stand-in has opened on a channel that pages.
struct Page {
    channel: ChannelId,
    key: String,
    still_down: HashSet<MonitorId>,
}

struct Lookout {
    ops: Ops,
    board: Arc<Board>,
    messenger: Messenger,
}

impl Lookout {
    async fn keep_contacts(&self) {
        let (changes, mut known) = (self.ops.store.changes(), None);
        loop {
            let edits = Some(changes.borrow().edits);
            if edits != known && self.messenger.read_contacts().await.is_ok() {
                known = edits;
            }
            sleep(TICK).await;
        }
    }

    async fn watch_descriptors(&self) {
        let mut was_short = false;
        loop {
            let refusal = File::open("/").err().and_then(|error| Errno::from_io_error(&error));
            let is_short = matches!(refusal, Some(Errno::MFILE | Errno::NFILE));
            match (std::mem::replace(&mut was_short, is_short), is_short) {
                (false, true) => tracing::error!(
                    "Belfry has run out of file descriptors, so it cannot check, alert or answer; \
                     raise its limit on open files"
                ),
                (true, false) => tracing::info!("Belfry has file descriptors again"),
                _ => {}
            }
            if is_short {
                self.board.note_deafness();
            }
            sleep(TICK).await;
        }
    }

    async fn watch_loops(&self) {
        loop {
            sleep(TICK).await;
            if let Some(ailment) = self.board.loops.ailment() {
                self.see_through(ailment).await;
            }
        }
    }

    /// Returns when every loop is well again.
    async fn see_through(&self, Ailment { loops, cause }: Ailment) {
        let (began, now) = (Instant::now(), self.ops.clock.now());
        let key = format!("ailing-{}", now.millis());
        let text = format!(
            "Stalled or failing: {}.\nThe cause: {cause}.\nAlerts and status pages may be behind. \
             Belfry keeps trying, and will say when this is over.",
            loops.join(", ")
        );
        tracing::error!(loops = loops.join(", "), cause, "{TITLE}");
        self.messenger.tell_operators(&Alert::notice(Event::Trouble, &key, TITLE, text, now));

        let mut pages = Vec::new();
        let recovery = async {
            while self.board.loops.health().iter().any(|it| !it.is_healthy) {
                sleep(TICK).await;
            }
        };
        tokio::select! {
            () = recovery => {}
            () = self.stand_in(&mut pages) => {}
        }

        tracing::info!("Belfry is working again");
        let text = format!(
            "It lasted {}. An outage that began meanwhile and still lasts is now alerted as usual.",
            span(began.elapsed())
        );
        let (title, now) = (format!("Over: {TITLE}"), self.ops.clock.now());
        let over = |key| Alert::notice(Event::TroubleEnded, key, &title, &text, now);
        pages.into_iter().for_each(|page| self.messenger.tell(page.channel, over(page.key)));
        self.messenger.tell_operators(&over(key));
    }

    /// Checks the monitors whenever the recorder cannot be relied on. `pages` gets those that it opens.
    async fn stand_in(&self, pages: &mut Vec<Page>) {
        loop {
            if let Ok(Some(mut stand_in)) = StandIn::start_if_needed(&self.ops, &self.board).await {
                tracing::warn!("checking without recording, until the database takes writes");
                while let Some(sightings) = stand_in.watch(GATHERING).await {
                    pages.extend(self.tell_of(&sightings));
                    self.close_recovered(pages, &sightings);
                }
            }
            sleep(TICK).await;
        }
    }

    fn close_recovered(&self, pages: &mut Vec<Page>, sightings: &[Sighting]) {
        for Sighting { id, failure, .. } in sightings {
            let opened = pages.iter_mut().filter(|_| failure.is_none());
            opened.for_each(|page| _ = page.still_down.remove(id));
        }
        for Page { channel, key, .. } in pages.extract_if(.., |page| page.still_down.is_empty()) {
            let (title, text) = ("Up again", "What was down has recovered.");
            let over = Alert::notice(Event::TroubleEnded, key, title, text, self.ops.clock.now());
            self.messenger.tell(channel, over);
        }
    }

    /// Returns the pages that this opens.
    fn tell_of(&self, sightings: &[Sighting]) -> Vec<Page> {
        let now = self.ops.clock.now();
        let (key, mut pages) = (format!("unrecorded-{}", now.millis()), Vec::new());
        for sighting in sightings.iter().take(MOST_LISTED) {
            tracing::warn!("not recorded: {}", line(sighting));
        }
        let heard = sightings.iter().flat_map(|it| it.channels.iter().map(move |to| (*to, it)));
        for (channel, mut sightings) in heard.into_group_map() {
            sightings.sort_by_key(|sighting| sighting.failure.is_none());
            let is_bad = sightings[0].failure.is_some();
            if self.messenger.pages(channel) {
                if !is_bad {
                    continue;
                }
                let down = sightings.iter().filter(|it| it.failure.is_some());
                let still_down = down.map(|it| it.id).collect();
                pages.push(Page { channel, key: key.clone(), still_down });
            }
            let title = match sightings.len() {
                1 => headline(sightings[0]),
                all => format!("{}, and {} more changed", headline(sightings[0]), all - 1),
            };
            let lines = sightings.iter().take(MOST_LISTED).map(|it| line(it)).join("\n");
            let text =
                format!("{lines}\nBelfry cannot record this, and status pages do not show it.");
            let event = if is_bad { Event::Trouble } else { Event::Notice };
            self.messenger.tell(channel, Alert::notice(event, &key, title, text, now));
        }
        pages
    }
}

fn headline(Sighting { name, failure, .. }: &Sighting) -> String {
    format!("{name} is {}", if failure.is_some() { "down" } else { "up again" })
}

fn line(sighting: &Sighting) -> String {
    [headline(sighting)].into_iter().chain(sighting.failure.clone()).join(": ")
}
