//! How a request proves who sends it.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use belfry_domain::{Address, Problems, Secret, word_enum};
use http::HeaderValue;
use percent_encoding::percent_decode_str;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use super::oauth::OAuth;
use crate::fields::{Group, Optional};
use crate::security::TlsFields;

const LONGEST_CREDENTIAL: usize = 8192;

word_enum! {
    #[derive(Default)]
    enum AuthMethod {
        #[default]
        None = "none",
        Basic = "basic",
        Bearer = "bearer",
        OAuth2 = "oauth2",
        Mtls = "mtls",
    }
}

word_enum! {
    #[derive(Default)]
    pub(super) enum ClientAuth {
        #[default]
        Basic = "client_secret_basic",
        Post = "client_secret_post",
    }
}

#[derive(Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct AuthFields {
    /// `oauth2` is the client-credentials grant. With `none`, a login in the URL is sent as `basic`.
    auth_method: AuthMethod,
    /// The user, for `basic`.
    basic_auth_user: Option<String>,
    /// The password, for `basic`.
    basic_auth_pass: Option<Secret>,
    /// The token, for `bearer`.
    secret: Option<Secret>,
    /// The token endpoint, for `oauth2`.
    pub(super) oauth_token_url: Option<Address>,
    /// The client's id, for `oauth2`.
    pub(super) oauth_client_id: Option<String>,
    /// The client's secret, for `oauth2`.
    pub(super) oauth_client_secret: Option<Secret>,
    /// Scopes to ask for, between spaces.
    pub(super) oauth_scope: Option<String>,
    /// The audience to ask for.
    pub(super) oauth_audience: Option<String>,
    /// Whether the client's secret goes in a header or in the form.
    pub(super) oauth_client_auth: ClientAuth,
}

impl Group for AuthFields {}

pub(super) enum Auth {
    Header(HeaderValue),
    OAuth(Box<OAuth>),
}

impl AuthFields {
    pub(super) fn prepare(
        &self,
        login: Option<Login>,
        tls: &TlsFields,
    ) -> Result<Option<Auth>, Problems> {
        self.bounded()?;
        let login = match self.auth_method {
            AuthMethod::None => login,
            AuthMethod::Mtls => tls.require_identity().map(|()| login)?,
            AuthMethod::Basic => Some(Login {
                user: self.basic_auth_user.required("basic_auth_user")?.to_owned(),
                password: self.basic_auth_pass.given().unwrap_or_default().to_owned(),
            }),
            AuthMethod::Bearer => {
                let header = bearer(self.secret.required("secret")?);
                let header = header.ok_or_else(|| Problems::one("secret", "must be one line"))?;
                return Ok(Some(Auth::Header(header)));
            }
            AuthMethod::OAuth2 => return Ok(Some(Auth::OAuth(OAuth::new(self)?.into()))),
        };
        Ok(login.map(|login| Auth::Header(login.header())))
    }

    fn bounded(&self) -> Result<(), Problems> {
        let mut problems = Problems::default();
        for (field, text) in [
            ("basic_auth_user", self.basic_auth_user.given()),
            ("basic_auth_pass", self.basic_auth_pass.given()),
            ("secret", self.secret.given()),
            ("oauth_token_url", self.oauth_token_url.as_ref().map(Address::expose)),
            ("oauth_client_id", self.oauth_client_id.given()),
            ("oauth_client_secret", self.oauth_client_secret.given()),
            ("oauth_scope", self.oauth_scope.given()),
            ("oauth_audience", self.oauth_audience.given()),
        ] {
            problems.text(field, text.unwrap_or_default(), 0..=LONGEST_CREDENTIAL);
        }
        problems.into_result()
    }
}

pub(super) fn bearer(token: &str) -> Option<HeaderValue> {
    format!("Bearer {}", token.trim()).parse().ok()
}

pub(crate) struct Login {
    pub user: String,
    pub password: String,
}

impl Login {
    pub fn of_url(url: &Url) -> Option<Self> {
        let [user, password] = [url.username(), url.password().unwrap_or_default()]
            .map(|part| percent_decode_str(part).decode_utf8_lossy().into_owned());
        (!user.is_empty() || !password.is_empty()).then_some(Self { user, password })
    }

    pub fn header(&self) -> HeaderValue {
        let encoded = BASE64_STANDARD.encode(format!("{}:{}", self.user, self.password));
        format!("Basic {encoded}").parse().expect("base64 is fit for a header")
    }
}
