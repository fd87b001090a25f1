//! Serving one lane: its front message is tried, and the outcome recorded before the next.
//!
//! Nothing is marked until its attempt has ended, so a crash can repeat a message, under the same
//! id, but cannot lose one.

use std::panic::AssertUnwindSafe;

use belfry_domain::alert::{Letter, Style, pace};
use belfry_net::Clock;
use belfry_notify::{Error, Sender};
use belfry_store::alerts::{DeliveryState, Lane, LaneId, Queued};
use belfry_store::{Lease, Result, Store, Tx};
use futures_util::FutureExt;
use itertools::Itertools;
use tokio_util::sync::CancellationToken;

use super::LEASE_TIME;
use super::plan::{Parcel, Step, message_id, plan};

pub(super) struct Courier {
    pub store: Store,
    pub clock: Clock,
    pub sender: Sender,
    pub lane: LaneId,
    /// On its lane.
    pub lease: Lease,
    pub stop: CancellationToken,
}

impl Courier {
    /// Returns when the lane is empty, must wait, or has passed to another node.
    pub async fn serve(self) -> Result<()> {
        let served = async {
            self.empty().await?;
            let mut tx = self.store.write_routine().await?;
            tx.release(&self.lease).await?;
            tx.commit().await
        };
        match served.await {
            Err(belfry_store::Error::LeaseLost(_)) => Ok(()),
            served => served,
        }
    }

    async fn empty(&self) -> Result<()> {
        let id = self.lane;
        while !self.stop.is_cancelled() {
            let (mut db, now) = (self.store.read().await?, self.clock.now());
            let lane = db.lane(id).await?.filter(|lane| lane.due_at.is_some_and(|due| due <= now));
            let Some(lane) = lane else { return Ok(()) };
            let step = plan(&mut db, lane, now).await?;
            drop(db);
            match step {
                Step::Wait(until) => {
                    let mut tx = self.begin().await?;
                    tx.schedule_lane(id, until, None).await?;
                    tx.commit().await?;
                }
                Step::Drop(deliveries, why) => {
                    let mut tx = self.begin().await?;
                    let dropped = (DeliveryState::Dropped, Some(why));
                    tx.finish_deliveries(id, &deliveries, dropped, now).await?;
                    tx.schedule_lane(id, now, None).await?;
                    tx.commit().await?;
                }
                Step::Send(front, parcel) => {
                    let outcome = self.attempt(lane, &front, *parcel).await?;
                    self.record(lane, &front, outcome).await?;
                }
            }
        }
        Ok(())
    }

    /// A transaction that fails if another node has taken over.
    async fn begin(&self) -> Result<Tx> {
        self.fenced(self.store.write_routine().await?).await
    }

    async fn fenced(&self, mut tx: Tx) -> Result<Tx> {
        tx.renew(&self.lease, self.clock.now() + LEASE_TIME).await?;
        tx.keep_owner_of(self.lane).await?;
        Ok(tx)
    }

    async fn attempt(
        &self,
        lane: Lane,
        front: &[Queued],
        parcel: Result<Parcel, Error>,
    ) -> Result<Result<(), Error>> {
        let could_grow =
            matches!(&parcel, Ok(Parcel::Alerts(to, _)) if to.kind().style() == Style::Digest);
        if could_grow && lane.through.is_none() {
            // On disk, or after a crash the same id could stand for more alerts than were sent.
            let mut tx = self.fenced(self.store.write().await?).await?;
            tx.schedule_lane(lane.id, self.clock.now(), front.last().map(|it| it.id)).await?;
            tx.commit().await?;
        }
        let id = message_id(front);
        let send = async {
            match parcel? {
                Parcel::Alerts(channel, message) => self.sender.alert(&channel, &message).await,
                Parcel::Letter(Letter::Webhook { url, secret, body }, _) => {
                    self.sender.signed_webhook(&url, &secret, &id, body).await
                }
                Parcel::Letter(Letter::Mail { mail, .. }, via) => {
                    let via =
                        via.ok_or_else(|| Error::permanent("Its email channel was deleted"))?;
                    self.sender.mail(&via, &id, &mail).await
                }
            }
        };
        let outcome = AssertUnwindSafe(send).catch_unwind().await;
        Ok(outcome.unwrap_or_else(|_| Err(Error::permanent("Belfry broke while sending this"))))
    }

    async fn record(&self, lane: Lane, front: &[Queued], outcome: Result<(), Error>) -> Result<()> {
        let (mut tx, now) = (self.begin().await?, self.clock.now());
        let mut ids = front.iter().map(|queued| queued.id).collect_vec();
        let error = outcome.err();
        tx.note_attempt(lane.id, &ids, error.as_ref().map(|it| it.message.as_str()), now).await?;
        let mut end = (DeliveryState::Sent, None);
        if let Some(error) = &error {
            let (channel, attempts) = (lane.channel_id.map(i64::from), front[0].attempts + 1);
            tracing::warn!(channel, attempts, %error, "a delivery failed");
            if error.is_worth_retrying {
                // The youngest, so that every alert in a digest gets its day.
                let Queued { id: last, queued_at, .. } = front[front.len() - 1];
                if let Some(at) = pace::retry_at(queued_at, attempts, error.retry_after, now) {
                    tx.schedule_lane(lane.id, at, Some(last)).await?;
                    return tx.commit().await;
                }
                ids = tx.queued_by(lane.id, now - pace::LIFETIME).await?;
            }
            end = (DeliveryState::Failed, Some(error.message.as_str()));
        }
        tx.finish_deliveries(lane.id, &ids, end, now).await?;
        tx.schedule_lane(lane.id, now, None).await?;
        tx.commit().await
    }
}
