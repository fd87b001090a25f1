//! What the front of a lane becomes: one message, a digest, a wait, or nothing. It only reads.

use belfry_domain::Time;
use belfry_domain::alert::{Alert, Letter, Style, pace};
use belfry_domain::id::DeliveryId;
use belfry_notify::{Error, Message, Settings};
use belfry_ops::settings;
use belfry_store::alerts::{ChannelFields, Lane, Queued};
use belfry_store::{Db, Result};
use itertools::Itertools;

/// The most alerts that one digest stands for.
const LARGEST_DIGEST: usize = 20_000;

pub(super) enum Step {
    Wait(Time),
    Drop(Vec<DeliveryId>, &'static str),
    Send(Vec<Queued>, Box<Result<Parcel, Error>>),
}

pub(super) enum Parcel {
    Alerts(Settings, Box<Message>),
    /// With the settings of a mail's channel.
    Letter(Letter, Option<Settings>),
}

pub(super) async fn plan(db: &mut Db, lane: Lane, now: Time) -> Result<Step> {
    let channel = match lane.channel_id {
        Some(id) => db.channel(id).await?.map(|channel| channel.fields),
        None => None,
    };
    let gathers = channel.as_ref().is_some_and(|channel| channel.style == Style::Digest);
    let front = db.queued(lane, if gathers { LARGEST_DIGEST } else { 1 }).await?;
    match channel {
        _ if front.is_empty() => Ok(Step::Wait(now)),
        Some(channel) if channel.active => plan_alerts(db, lane, &channel, front, now).await,
        Some(_) => {
            Ok(Step::Drop(db.queued_by(lane.id, Time::MAX).await?, "The channel was switched off"))
        }
        None => {
            let letter = front[0].letter.as_ref().and_then(|it| db.store().unseal(it).ok());
            let via = match &letter {
                Some(Letter::Mail { via, .. }) => db.channel(*via).await?,
                _ => None,
            };
            let via = via.and_then(|channel| db.store().unseal(&channel.fields.sealed).ok());
            let parcel = letter.map(|letter| Parcel::Letter(letter, via)).ok_or_else(unreadable);
            Ok(Step::Send(front, parcel.into()))
        }
    }
}

async fn plan_alerts(
    db: &mut Db,
    lane: Lane,
    channel: &ChannelFields,
    mut front: Vec<Queued>,
    now: Time,
) -> Result<Step> {
    let alerts = front.iter().map_while(Queued::alert).collect_vec();
    let settings = db.store().unseal::<Settings>(&channel.sealed).ok();
    let Some(settings) = settings.filter(|_| !alerts.is_empty()) else {
        front.truncate(1);
        return Ok(Step::Send(front, Err(unreadable()).into()));
    };
    if !settings.takes(alerts[0].event) {
        return Ok(Step::Drop(vec![front[0].id], "The channel's payload cannot say this"));
    }
    let is_orphan =
        |(queued, alert): &(&Queued, &Alert)| queued.is_unheralded && alert.event.closes();
    let orphans = front.iter().zip(&alerts).filter(is_orphan).map(|(it, _)| it.id).collect_vec();
    if !orphans.is_empty() {
        return Ok(Step::Drop(orphans, "The alert that it ends was not delivered"));
    }

    // A notice is never folded into a digest, where it could be cut off. It follows it.
    let is_about_a_monitor = alerts[0].monitor().is_some();
    let joins = |(_, alert): &(Queued, Alert)| alert.monitor().is_some() == is_about_a_monitor;
    let (mut front, mut alerts): (Vec<_>, Vec<_>) =
        front.into_iter().zip(alerts).filter(joins).unzip();
    if channel.style == Style::Digest && is_about_a_monitor && lane.through.is_none() {
        let sent = db.recently_sent(lane.id, pace::STORM_SIZE).await?;
        let (first, last) = (front[0].queued_at, front[front.len() - 1].queued_at);
        let gathered_at = pace::gathered_at(first, last, &sent);
        if pace::is_gathering(gathered_at, now) {
            return Ok(Step::Wait(gathered_at));
        }
    }
    if !is_about_a_monitor || front.len() < pace::SMALLEST_DIGEST {
        front.truncate(1);
        alerts.truncate(1);
    }
    let public_url = settings::Settings::load(db).await?.public_url;
    let message = Message::new(message_id(&front), &alerts, public_url.as_deref());
    Ok(Step::Send(front, Ok(Parcel::Alerts(settings, message.into())).into()))
}

/// The time sets it apart from another installation's.
pub(super) fn message_id(front: &[Queued]) -> String {
    format!("msg_{:x}_{}", front[0].queued_at.millis(), front[0].id)
}

fn unreadable() -> Error {
    Error::permanent("The stored message, or its channel's settings, cannot be read")
}
