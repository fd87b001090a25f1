//! The figures that a listed monitor's badges show.

use belfry_domain::check::Expiring;
use belfry_domain::history::Totals;
use belfry_domain::id::MonitorId;
use belfry_domain::status::days_left;
use belfry_domain::time::DAY;
use belfry_domain::word::Word;
use belfry_domain::word_enum;
use belfry_pages::Badge;

use super::Publication;
use crate::{Found, Ops, Result};

word_enum! {
    pub enum Figure {
        Status = "status",
        Uptime = "uptime",
        Response = "ping",
        Certificate = "cert-exp",
    }
}

word_enum! {
    #[derive(Default)]
    pub enum Period {
        #[default]
        Day = "24h",
        Week = "7d",
        Month = "30d",
    }
}

impl Ops {
    /// Of a monitor that `publication` shows, and of no other.
    pub async fn badge(
        &self,
        publication: &Publication,
        monitor: MonitorId,
        figure: Figure,
        period: Period,
    ) -> Result<Badge> {
        let component = publication.monitors.get(&monitor).found("public monitor", monitor)?;
        let (snapshot, now) = (&publication.snapshot, self.clock.now());
        let since = now
            - match period {
                Period::Day => DAY,
                Period::Week => 7 * DAY,
                Period::Month => 30 * DAY,
            };
        Ok(match figure {
            Figure::Status => Badge::of_component(snapshot, *component),
            Figure::Uptime
                if snapshot.components().any(|it| it.id == *component && it.uptime.is_none()) =>
            {
                Badge::uptime(&snapshot.page, period.as_str(), None)
            }
            Figure::Uptime => {
                let timelines =
                    self.store.snapshot().await?.timelines(&[monitor], since, now).await?;
                let percent = timelines.get(&monitor).and_then(|it| it.over(since..now).percent());
                Badge::uptime(&snapshot.page, period.as_str(), percent)
            }
            Figure::Response => {
                let hours = self.store.snapshot().await?.hourly_totals(monitor, since, now).await?;
                let mut totals = Totals::default();
                hours.values().for_each(|hour| totals.merge(hour));
                Badge::response(&snapshot.page, period.as_str(), totals.mean_ms())
            }
            Figure::Certificate => {
                let kept = self.store.read().await?.kept(&[monitor]).await?.remove(&monitor);
                let certificate = kept.and_then(|kept| kept.memory.certificate);
                let of = certificate.as_ref().map_or(Expiring::Certificate, |it| it.kind);
                Badge::expiry(&snapshot.page, of, certificate.map(|it| days_left(&it, now)))
            }
        })
    }
}
