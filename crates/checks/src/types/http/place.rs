//! A URL in the form that a request needs.

use belfry_domain::Problems;
use belfry_net::Endpoint;
use http::Uri;
use url::{Position, Url};

#[derive(Clone)]
pub(super) struct Place {
    pub endpoint: Endpoint,
    pub is_secure: bool,
    /// Absolute, without a login or a fragment.
    pub uri: Uri,
}

impl Place {
    pub fn parse(field: &str, text: &str) -> Result<(Url, Self), Problems> {
        let url = Url::parse(text).ok();
        let place = url.as_ref().and_then(Self::of);
        url.zip(place).ok_or_else(|| {
            Problems::one(field, "must be an http or https URL, such as https://example.com/health")
        })
    }

    pub fn of(url: &Url) -> Option<Self> {
        let scheme = Some(url.scheme()).filter(|scheme| matches!(*scheme, "http" | "https"))?;
        let uri = format!("{scheme}://{}", &url[Position::BeforeHost..Position::AfterQuery]);
        let endpoint = Endpoint::of_url(url).filter(|endpoint| endpoint.port != 0)?;
        Some(Self { endpoint, is_secure: scheme == "https", uri: uri.parse().ok()? })
    }

    /// Whether secrets meant for `home` may come here: it is the same origin, or that origin's
    /// usual move from HTTP to HTTPS.
    pub fn is_trusted_by(&self, home: &Self) -> bool {
        let [here, there] = [self, home].map(|place| (place.is_secure, place.endpoint.port));
        let is_upgrade = here == (true, 443) && there == (false, 80);
        self.endpoint.host == home.endpoint.host && (here == there || is_upgrade)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_follow_only_to_the_same_origin_or_its_https() {
        for (home, next, expected) in [
            ("http://a.test/", "http://A.test:80/x", true),
            ("http://a.test/", "https://a.test/", true),
            ("https://a.test/", "http://a.test/", false),
            ("https://a.test/", "http://a.test:443/", false),
            ("https://a.test/", "https://a.test:8443/", false),
            ("https://a.test/", "https://www.a.test/", false),
        ] {
            let [from, to] = [home, next].map(|url| Place::parse("", url).unwrap().1);
            assert_eq!(to.is_trusted_by(&from), expected, "{home} to {next}");
        }
    }
}
