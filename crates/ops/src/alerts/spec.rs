//! A channel as people write it, in a request or in a configuration document.

use belfry_domain::alert::Style;
use belfry_domain::id::ChannelId;
use belfry_domain::{Problems, Time};
use belfry_notify::{Kind, Settings};
use belfry_store::alerts::{Channel, ChannelFields};
use belfry_store::{Store, Tx};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Error, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ChannelSpec {
    #[schemars(length(min = 1, max = 100))]
    pub name: String,
    pub kind: Kind,
    /// The settings of its kind, as the list of providers gives them. Secrets are read masked.
    pub config: Map<String, Value>,
    /// A channel that is switched off gets nothing.
    #[serde(default = "yes")]
    pub active: bool,
    /// Give it to each new monitor that names no channels.
    #[serde(default)]
    pub is_default: bool,
    /// Spare it slowness, certificates, drafts and notices. When null: true for paging services.
    pub urgent_only: Option<bool>,
}

fn yes() -> bool {
    true
}

impl ChannelSpec {
    /// With its secrets masked.
    pub(crate) fn of(channel: &Channel, store: &Store) -> Result<Self> {
        let ChannelFields { name, active, urgent_only, is_default, sealed, .. } = &channel.fields;
        let settings: Settings = store.unseal(sealed)?;
        Ok(Self {
            name: name.clone(),
            kind: settings.kind(),
            config: settings.config().as_object().cloned().unwrap_or_default(),
            active: *active,
            is_default: *is_default,
            urgent_only: Some(*urgent_only),
        })
    }

    /// Adds the channel, or replaces `stored`.
    pub(crate) async fn save(
        self,
        tx: &mut Tx,
        stored: Option<&Channel>,
        now: Time,
    ) -> Result<ChannelId> {
        let Self { name, kind, config, active, is_default, urgent_only } = self;
        let (store, name) = (tx.store().clone(), name.trim().to_owned());
        let before: Option<Settings> =
            stored.map(|it| store.unseal(&it.fields.sealed)).transpose()?;

        let mut problems = Problems::default();
        problems.text("name", &name, 1..=100);
        let settings = Settings::parse(kind, &config.into(), before.as_ref());
        let settings = problems.keep(settings.map_err(|problems| problems.under("config")));
        let Some(settings) = settings.filter(|_| problems.is_empty()) else {
            return Err(problems.into());
        };
        if tx.channel_named(&name).await?.is_some_and(|it| Some(it.id) != stored.map(|it| it.id)) {
            return Err(Error::Conflict(format!("there is already a channel named \"{name}\"")));
        }

        let sealed = match stored {
            Some(stored) if before.as_ref() == Some(&settings) => stored.fields.sealed.clone(),
            _ => store.seal(&settings),
        };
        let (style, kind) = (kind.style(), kind.to_string());
        let urgent_only = urgent_only.unwrap_or(style == Style::Paging);
        let fields = ChannelFields { name, kind, style, active, urgent_only, is_default, sealed };
        let Some(stored) = stored else { return Ok(tx.insert_channel(&fields, now).await?) };
        if stored.fields != fields {
            tx.update_channel(stored.id, &fields, now).await?;
        }
        Ok(stored.id)
    }
}
