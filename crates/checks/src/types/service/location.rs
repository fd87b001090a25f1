//! A service's target: `scheme://user:password@host:port/path`, of which only the host is needed.

use belfry_domain::Problems;
use belfry_domain::check::Phase;
use belfry_net::{Endpoint, Failure, Family, Host};
use itertools::Itertools;
use percent_encoding::percent_decode_str;
use url::Url;

use super::LoginFields;
use super::wire::capped;
use crate::probe::Probe;
use crate::protocol::{Protection, Recipient};
use crate::stream::Stream;
use crate::types::http::Login;
use crate::types::tcp::DialFields;

pub(crate) struct Scheme {
    name: &'static str,
    /// Zero when the target must name one.
    port: u16,
    is_secure: bool,
}

impl Scheme {
    pub const fn plain(name: &'static str, port: u16) -> Self {
        Self { name, port, is_secure: false }
    }

    pub const fn secure(name: &'static str, port: u16) -> Self {
        Self { name, port, is_secure: true }
    }
}

pub(in crate::types) struct Location {
    pub endpoint: Endpoint,
    pub family: Family,
    pub is_secure: bool,
    pub login: Option<Login>,
    /// Decoded, without its first slash.
    pub path: String,
}

impl Location {
    /// A target without a scheme has the first of `schemes`.
    pub fn parse(target: &str, schemes: &[Scheme], dial: &DialFields) -> Result<Self, Problems> {
        let first = schemes[0].name;
        let target = match Endpoint::parse(target, Some(schemes[0].port)) {
            Some(endpoint) => format!("{first}://{endpoint}"),
            None => target.to_owned(),
        };
        let read = Url::parse(&target).ok().and_then(|url| {
            let scheme = schemes.iter().find(|scheme| scheme.name == url.scheme())?;
            // `Url` forgets a port that is the usual one for its scheme, as 443 is for https.
            let typed = || target.trim().parse::<http::Uri>().ok()?.port_u16();
            let port =
                Some(url.port().or_else(typed).unwrap_or(scheme.port)).filter(|it| *it != 0)?;
            Some((Endpoint { host: Host::parse(url.host_str()?)?, port }, scheme.is_secure, url))
        });
        let (endpoint, is_secure, url) = read.ok_or_else(|| {
            let names = schemes.iter().map(|scheme| scheme.name).join(" or ");
            Problems::one("target", format!("must be host:port, or a URL that starts with {names}"))
        })?;
        // Any of these may be the rest of a password that was not escaped.
        if url.query().or(url.fragment()).is_some() || url.path().contains('@') {
            let reason =
                "takes no options; in a password or a path, write ? # / @ as %3F %23 %2F %40";
            return Err(Problems::one("target", reason));
        }
        let path = url.path().strip_prefix('/').unwrap_or_default();
        let path = percent_decode_str(path).decode_utf8_lossy().into_owned();
        if path.contains(char::is_control) {
            return Err(Problems::one("target", "must not hold control characters"));
        }
        let family = dial.family_for(&endpoint.host)?;
        Ok(Self { endpoint, family, is_secure, login: Login::of_url(&url), path })
    }

    pub fn logging_in(self, fields: &LoginFields) -> Result<Self, Problems> {
        Ok(Self { login: fields.over(self.login)?, ..self })
    }

    pub fn refuse_path(&self) -> Result<(), Problems> {
        match self.path.as_str() {
            "" => Ok(()),
            _ => Err(Problems::one("target", "must not have a path")),
        }
    }

    /// The user, or else the protocol's customary one.
    pub fn user_or<'a>(&'a self, customary: &'a str) -> &'a str {
        let user = self.login.as_ref().map(|login| login.user.as_str());
        user.filter(|user| !user.is_empty()).unwrap_or(customary)
    }

    pub fn password(&self) -> &str {
        self.login.as_ref().map_or("", |login| &login.password)
    }

    /// For a protocol that is carried by HTTP.
    pub fn http_origin(&self) -> String {
        format!("{}://{}", if self.is_secure { "https" } else { "http" }, self.endpoint)
    }

    /// A plain connection, on which the wait for the server has begun.
    pub async fn connect(&self, probe: &mut Probe<'_>) -> Result<Stream, Failure> {
        let stream = probe.connect(&self.endpoint, self.family).await?;
        probe.enter(Phase::Ttfb);
        Ok(capped(stream))
    }

    /// For a protocol that has no TLS, and its own ways to protect a secret.
    pub fn recipient(&self, identity: Option<String>, protection: Protection) -> Vec<Recipient> {
        let endpoint = self.endpoint.clone();
        vec![Recipient { role: "target", endpoint, identity: vec![identity], protection }]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_port_that_is_written_is_used_even_when_it_is_the_webs_own() {
        let schemes = [Scheme::plain("http", 2375), Scheme::secure("https", 2376)];
        let dial = serde_json::from_str("{}").unwrap();
        let port = |target| Location::parse(target, &schemes, &dial).unwrap().endpoint.port;
        let targets =
            ["https://a.test:443", "http://a.test:80/", "a.test:80", "https://a.test", "a.test"];
        assert_eq!(targets.map(port), [443, 80, 80, 2376, 2375]);
    }
}
