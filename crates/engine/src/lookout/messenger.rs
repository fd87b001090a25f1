//! Sending straight from memory, for when the outbox cannot be written. What has not been sent
//! when the process ends is lost.

use std::collections::HashMap;
use std::sync::Mutex;

use belfry_domain::alert::{Alert, Style, pace};
use belfry_domain::id::ChannelId;
use belfry_net::Clock;
use belfry_notify::{Message, Sender, Settings};
use belfry_ops::{Ops, settings};
use belfry_store::Result;
use tokio::sync::mpsc;
use tokio::time::sleep;

use crate::board::locked;

/// How many messages may wait for one channel.
const LONGEST_QUEUE: usize = 100;

pub struct Messenger {
    ops: Ops,
    contacts: Mutex<Contacts>,
    queues: Mutex<HashMap<ChannelId, mpsc::Sender<Errand>>>,
}

/// As they were when the database could last be read.
#[derive(Default)]
struct Contacts {
    channels: HashMap<ChannelId, Settings>,
    operators: Vec<ChannelId>,
    public_url: Option<String>,
}

struct Errand {
    channel: Settings,
    alert: Alert,
    public_url: Option<String>,
}

impl Messenger {
    pub fn new(ops: Ops) -> Self {
        Self { ops, contacts: <_>::default(), queues: <_>::default() }
    }

    pub async fn read_contacts(&self) -> Result<()> {
        let store = &self.ops.store;
        let mut db = store.read().await?;
        let active = db.channels().await?.into_iter().filter(|channel| channel.fields.active);
        let channels =
            active.filter_map(|it| Some((it.id, store.unseal(&it.fields.sealed).ok()?))).collect();
        let operators = db.channels_to_tell(&[], false).await?;
        let public_url = settings::Settings::load(&mut db).await?.public_url;
        *locked(&self.contacts) = Contacts { channels, operators, public_url };
        Ok(())
    }

    pub fn pages(&self, channel: ChannelId) -> bool {
        let contacts = locked(&self.contacts);
        contacts.channels.get(&channel).is_some_and(|it| it.kind().style() == Style::Paging)
    }

    pub fn tell_operators(&self, alert: &Alert) {
        let operators = locked(&self.contacts).operators.clone();
        operators.into_iter().for_each(|channel| self.tell(channel, alert.clone()));
    }

    /// Each channel gets its messages in order, and waits for no other.
    pub fn tell(&self, id: ChannelId, alert: Alert) {
        let contacts = locked(&self.contacts);
        let Some(channel) = contacts.channels.get(&id).filter(|it| it.takes(alert.event)) else {
            return;
        };
        let start = || {
            let (queue, errands) = mpsc::channel(LONGEST_QUEUE);
            let Ops { network, clock, .. } = self.ops.clone();
            tokio::spawn(send_each(id, errands, Sender::new(network, clock.clone()), clock));
            queue
        };
        let errand =
            Errand { channel: channel.clone(), alert, public_url: contacts.public_url.clone() };
        if locked(&self.queues).entry(id).or_insert_with(start).try_send(errand).is_err() {
            tracing::error!(channel = id.0, "a message was dropped, since too many wait");
        }
    }
}

async fn send_each(id: ChannelId, mut errands: mpsc::Receiver<Errand>, by: Sender, clock: Clock) {
    while let Some(Errand { channel, alert, public_url }) = errands.recv().await {
        let name = format!("msg_{}_{}_{id}", alert.key, alert.event);
        let message = Message::new(name, std::slice::from_ref(&alert), public_url.as_deref());
        for attempts in 1.. {
            let Err(error) = by.alert(&channel, &message).await else { break };
            tracing::warn!(channel = id.0, attempts, %error, "a delivery failed");
            let now = clock.now();
            match pace::retry_at(alert.at, attempts, error.retry_after, now) {
                Some(at) if error.is_worth_retrying => sleep(at.since(now)).await,
                _ => break,
            }
        }
    }
}
