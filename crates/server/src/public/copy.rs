//! A rendered document, ready to send: its headers are built once, and each encoding once.

use std::io::{Read, Write};

use axum::body::Body;
use axum::response::Response;
use belfry_net::random;
use belfry_pages::{CONTENT_SECURITY_POLICY, Rendered};
use bytes::Bytes;
use flate2::Compression;
use flate2::write::GzEncoder;
use http::StatusCode;
use http::header::{self, HeaderMap, HeaderValue};
use tokio::sync::OnceCell;

/// Anything smaller fits in one packet as it is.
const SMALLEST_COMPRESSED: usize = 1024;

type Encode = fn(&[u8]) -> std::io::Result<Vec<u8>>;

pub struct Copy {
    headers: HeaderMap,
    /// In its quotes.
    tag: String,
    plain: Bytes,
    brotli: OnceCell<Bytes>,
    gzip: OnceCell<Bytes>,
}

impl Copy {
    /// Only a lasting one may be used again without asking whether it has changed.
    pub fn new(rendered: Rendered, is_private: bool, is_lasting: bool) -> Self {
        let tag = format!("\"{}\"", hex::encode(&random::digest(&rendered.body)[..10]));
        let caching = match (is_private, is_lasting) {
            (true, _) => "private, no-cache",
            (false, true) => "max-age=3600",
            (false, false) => "no-cache",
        };
        let mut headers = headers_of(&rendered, caching);
        headers.insert(header::ETAG, format!("W/{tag}").try_into().expect("it is hex digits"));
        headers.insert(header::VARY, HeaderValue::from_static("accept-encoding"));
        if !is_private {
            headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, HeaderValue::from_static("*"));
        }
        let (brotli, gzip) = <_>::default();
        Self { headers, tag, plain: rendered.body.into(), brotli, gzip }
    }

    pub async fn answer(&self, request: &HeaderMap) -> Response {
        let text = |name| request.get(name).and_then(|it: &HeaderValue| it.to_str().ok());
        let mut response = Response::default();
        *response.headers_mut() = self.headers.clone();
        if text(header::IF_NONE_MATCH).is_some_and(|tags| tags.contains(&self.tag)) {
            *response.status_mut() = StatusCode::NOT_MODIFIED;
            return response;
        }

        let accepted = text(header::ACCEPT_ENCODING).unwrap_or_default();
        let encodings: [(_, _, Encode); 2] =
            [("br", &self.brotli, brotli), ("gzip", &self.gzip, gzip)];
        let chosen = encodings.into_iter().find(|(name, ..)| accepts(accepted, name));
        let body = match chosen.filter(|_| self.plain.len() >= SMALLEST_COMPRESSED) {
            None => &self.plain,
            Some((name, cell, encode)) => {
                let name = HeaderValue::from_static(name);
                response.headers_mut().insert(header::CONTENT_ENCODING, name);
                cell.get_or_init(|| async {
                    let plain = self.plain.clone();
                    let encoding = tokio::task::spawn_blocking(move || encode(&plain));
                    let encoded = encoding.await.expect("encoding does not panic");
                    encoded.expect("memory can be written to").into()
                })
                .await
            }
        };
        *response.body_mut() = Body::from(body.clone());
        response
    }
}

pub fn headers_of(rendered: &Rendered, caching: &'static str) -> HeaderMap {
    let headers = [
        (header::CONTENT_TYPE, rendered.content_type),
        (header::CACHE_CONTROL, caching),
        (header::CONTENT_SECURITY_POLICY, CONTENT_SECURITY_POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    headers.into_iter().map(|(name, value)| (name, HeaderValue::from_static(value))).collect()
}

fn accepts(accepted: &str, encoding: &str) -> bool {
    accepted.split(',').any(|choice| {
        let (name, weight) = choice.split_once(';').unwrap_or((choice, ""));
        let weight = weight.trim().strip_prefix("q=").and_then(|it| it.parse::<f32>().ok());
        name.trim().eq_ignore_ascii_case(encoding) && weight != Some(0.0)
    })
}

/// Higher qualities save a few percent, and take many times longer while a visitor waits.
fn brotli(plain: &[u8]) -> std::io::Result<Vec<u8>> {
    let mut encoded = Vec::new();
    brotli::CompressorReader::new(plain, 4096, 5, 20).read_to_end(&mut encoded)?;
    Ok(encoded)
}

fn gzip(plain: &[u8]) -> std::io::Result<Vec<u8>> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(plain)?;
    encoder.finish()
}
