//! Signing in through an OpenID Connect provider.
//!
//! A user is known by the provider and their subject there, never by a name or an address. So no
//! claim can take over an account that already exists.

mod provider;

use belfry_domain::access::Role;
use belfry_domain::{Problems, Secret};
use belfry_net::random;
use belfry_store::Db;
use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use self::provider::{Journey, Person, Provider};
use super::{Ticket, sessions};
use crate::settings::Settings;
use crate::users::free_username;
use crate::{About, Command, Done, Error, Operation, Ops, Patch, Query, Reading, Result, Writing};

const NAME: &str = "oidc";

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Oidc {
    /// The provider's issuer URL, such as https://id.example.com. Null turns single sign-on off.
    pub issuer: Option<String>,
    pub client_id: String,
    /// Empty for a public client.
    pub client_secret: Secret,
    /// The role of someone who signs in for the first time.
    pub default_role: Role,
    /// Admit only verified email addresses at these domains. When empty, everyone whom the provider
    /// admits gets in.
    pub allowed_domains: Vec<String>,
}

impl Default for Oidc {
    fn default() -> Self {
        Self {
            issuer: None,
            client_id: String::new(),
            client_secret: Secret::default(),
            default_role: Role::Viewer,
            allowed_domains: Vec::new(),
        }
    }
}

impl Oidc {
    async fn load(db: &mut Db) -> Result<Self> {
        Ok(db.setting(NAME).await?.unwrap_or_default())
    }

    fn problems(&self, general: &Settings) -> Problems {
        let mut problems = Problems::default();
        let Some(issuer) = &self.issuer else { return problems };
        if !Url::parse(issuer).is_ok_and(|url| provider::is_protected(&url)) {
            problems.add("issuer", "must be an https URL");
        }
        if general.public_url.is_none() {
            problems.add("issuer", "needs the public URL to be set first, for people to return to");
        }
        problems.text("client_id", &self.client_id, 1..=500);
        problems
    }

    fn admits(&self, person: &Person) -> bool {
        let email = person.verified_email().and_then(|email| email.rsplit_once('@'));
        let is_theirs = |allowed: &String| {
            email.is_some_and(|(_, domain)| domain.eq_ignore_ascii_case(allowed.trim()))
        };
        self.allowed_domains.is_empty() || self.allowed_domains.iter().any(is_theirs)
    }
}

/// Get the settings for single sign-on.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct GetOidc {}

impl Operation for GetOidc {
    const ABOUT: About = About::admin("get_oidc").get("/settings/oidc");
    type Output = Oidc;
}

impl Query for GetOidc {
    async fn run(self, cx: &mut Reading<'_>) -> Result<Oidc> {
        Oidc::load(&mut cx.db).await
    }
}

/// Change some of the settings for single sign-on. The client secret is not kept for a new issuer.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct UpdateOidc {
    #[serde(flatten)]
    pub patch: Patch<Oidc>,
}

impl Operation for UpdateOidc {
    const ABOUT: About = About::admin("update_oidc").patch("/settings/oidc");
    type Output = Oidc;
}

impl Command for UpdateOidc {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<Oidc>> {
        let summary = format!("set {}", self.patch.fields.keys().join(", "));
        let mut old = Oidc::load(&mut cx.tx).await?;
        if let Some(issuer) = self.patch.fields.get("issuer")
            && issuer.as_str() != old.issuer.as_deref()
        {
            old.client_secret = Secret::default();
        }
        let oidc = self.patch.apply(&old)?;
        oidc.problems(&Settings::load(&mut cx.tx).await?).into_result()?;
        cx.tx.set_setting(NAME, &oidc).await?;
        Ok(Done::new(oidc, summary))
    }
}

pub struct Departure {
    /// Where to send the browser.
    pub url: Url,
    /// What the browser must bring back, by a way that the provider does not see.
    pub receipt: Secret,
}

impl Ops {
    pub async fn offers_oidc(&self) -> Result<bool> {
        Ok(Oidc::load(&mut self.store.read().await?).await?.issuer.is_some())
    }

    pub async fn leave_for_provider(&self) -> Result<Departure> {
        let receipt = Secret::new(random::token(43));
        let url = self.provider().await?.authorization_url(&Journey::of(receipt.expose()));
        Ok(Departure { url, receipt })
    }

    pub async fn return_from_provider(
        &self,
        receipt: &str,
        state: &str,
        code: &str,
    ) -> Result<Ticket> {
        let journey = Journey::of(receipt);
        if receipt.is_empty() || journey.state != state {
            return Err(Error::Forbidden("this sign-in began elsewhere, or too long ago".into()));
        }
        let provider = self.provider().await?;
        let person = provider.identify(&journey, code, self.clock.now()).await?;
        if !provider.settings.admits(&person) {
            return Err(Error::Forbidden(
                "you have no verified address at an allowed domain".into(),
            ));
        }

        let identity = format!("{} {}", provider.issuer(), person.sub);
        let (mut tx, now) = (self.store.edit().await?, self.clock.now());
        let user = match tx.user_known_as(&identity).await? {
            Some(user) => user,
            None => {
                let mut name = person.name().to_owned();
                if tx.user_named(&name).await?.is_some() {
                    name = format!("{name} ({})", random::token(4).to_lowercase());
                }
                let name = free_username(&mut tx, &name, None).await?;
                let user = tx.add_user(&name, provider.settings.default_role, now).await?;
                tx.set_outside_identity(user.id, &identity).await?;
                user
            }
        };
        let ticket = sessions::admit(&mut tx, &user, "signed in with single sign-on", now).await?;
        tx.commit().await?;
        Ok(ticket)
    }

    async fn provider(&self) -> Result<Provider<'_>> {
        let mut db = self.store.read().await?;
        let (oidc, general) = (Oidc::load(&mut db).await?, Settings::load(&mut db).await?);
        drop(db);
        let off = || Error::NotFound("single sign-on is not set up".into());
        let (issuer, home) = oidc.issuer.clone().zip(general.public_url).ok_or_else(off)?;
        Provider::discover(&self.network, &issuer, oidc, format!("{home}/oidc-callback")).await
    }
}
