//! Reading a body within bounds of size and time, and turning it into text as a browser would.

use std::error::Error;
use std::io::{self, Read};
use std::sync::LazyLock;
use std::time::Duration;

use belfry_domain::Cause;
use belfry_net::Failure;
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use http::response::Parts;
use http::{HeaderMap, Version, header};
use http_body_util::BodyExt;
use hyper::body::{Body, Incoming};
use regex::bytes::Regex;
use tokio::time::{Instant, timeout_at};

const LARGEST_BODY: usize = 4 << 20;
const GLANCE_BYTES: usize = 64 << 10;
const GLANCE_TIME: Duration = Duration::from_millis(500);
const MOST_CODINGS: usize = 3;
/// RFC 9659 bounds the window of zstd in HTTP at 8 MiB.
const ZSTD_WINDOW_LOG: u32 = 23;
/// How far into a page the HTML standard looks for its encoding.
const PRESCAN_BYTES: usize = 1024;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Appetite {
    Nothing,
    /// Enough to time the transfer and to show an error page.
    Glance,
    Whole,
}

impl Appetite {
    fn bytes(self) -> usize {
        if self == Self::Whole { LARGEST_BODY } else { GLANCE_BYTES }
    }
}

pub(super) struct Reply {
    pub head: Parts,
    /// As it came, still compressed.
    pub bytes: Vec<u8>,
    pub trailers: Option<Box<HeaderMap>>,
    pub ending: Ending,
}

#[derive(Clone)]
pub(super) enum Ending {
    Whole,
    /// Belfry had read all that it would.
    Capped,
    /// The server broke off, stalled, or sent what cannot be decoded.
    Broken(Failure),
}

pub(super) struct Text {
    pub text: String,
    /// In bytes, before decoding.
    pub length: usize,
    pub ending: Ending,
}

impl Reply {
    pub async fn read(
        head: Parts,
        mut body: Incoming,
        appetite: Appetite,
        deadline: Instant,
    ) -> Self {
        let promised = body.size_hint().exact();
        let counts = |bytes: &[u8]| match promised {
            Some(promised) => format!("{} of {promised} bytes", bytes.len()),
            None => format!("{} bytes", bytes.len()),
        };
        let until = match appetite {
            Appetite::Whole => deadline,
            _ => deadline.min(Instant::now() + GLANCE_TIME),
        };
        let (mut bytes, mut trailers) = (Vec::new(), None);
        let ending = loop {
            if body.is_end_stream() {
                break Ending::Whole;
            }
            if appetite == Appetite::Nothing || bytes.len() > appetite.bytes() {
                break Ending::Capped;
            }
            let (cause, what) = match timeout_at(until, body.frame()).await {
                Ok(Some(Ok(frame))) => {
                    bytes.extend_from_slice(frame.data_ref().map_or(&[], |data| data));
                    trailers = frame.into_trailers().ok().map(Box::new);
                    continue;
                }
                Ok(None) => break Ending::Whole,
                Ok(Some(Err(error))) if promised.is_none() && ends_by_closing(&head, &error) => {
                    break Ending::Whole;
                }
                Ok(Some(Err(_))) => (Cause::ConnectionReset, "was cut short"),
                Err(_) if appetite == Appetite::Glance => break Ending::Capped,
                Err(_) => (Cause::ResponseTimeout, "was not finished in time,"),
            };
            let message = format!("The body {what} after {}", counts(&bytes));
            break Ending::Broken(Failure::new(cause, message));
        };
        Self { head, bytes, trailers, ending }
    }

    /// The body, decompressed as far as `appetite` allows and decoded.
    pub fn text(&self, appetite: Appetite) -> Text {
        let mut ending = self.ending.clone();
        let mut bytes = self.bytes.clone();
        let codings = self.head.headers.get_all(header::CONTENT_ENCODING).into_iter();
        let codings = codings.filter_map(|value| value.to_str().ok()).flat_map(|it| it.split(','));
        for coding in codings.rev().take(MOST_CODINGS).filter(|_| !self.bytes.is_empty()) {
            let coding = coding.trim().to_ascii_lowercase();
            let mut decoded = Vec::new();
            let result = decompressor(&coding, &bytes).and_then(|reader| {
                reader.take(appetite.bytes() as u64 + 1).read_to_end(&mut decoded)
            });
            ending = match (ending, result) {
                (Ending::Whole, Err(error)) => {
                    let message = format!("The body is not the {coding} that it claims: {error}");
                    Ending::Broken(Failure::new(Cause::ProtocolError, message))
                }
                (Ending::Whole, _) if decoded.len() > appetite.bytes() => Ending::Capped,
                (ending, _) => ending,
            };
            bytes = decoded;
        }
        if bytes.len() > appetite.bytes() && matches!(ending, Ending::Whole) {
            ending = Ending::Capped;
        }
        bytes.truncate(appetite.bytes() + 1);
        let text = self.encoding(&bytes).decode(&bytes).0.into_owned();
        Text { text, length: bytes.len(), ending }
    }

    /// The header's, else the page's own, else a guess. A byte order mark overrules them all.
    fn encoding(&self, bytes: &[u8]) -> &'static Encoding {
        static PATTERNS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
            ["charset", r"<(?:meta[^>]+charset|\?xml[^>]+encoding)"].map(|lead| {
                Regex::new(&format!(r#"(?i-u){lead}\s*=\s*["']?([\w.:-]+)"#)).expect("a pattern")
            })
        });
        let [in_header, in_page] = &*PATTERNS;
        let named = |pattern: &Regex, text| Encoding::for_label(&pattern.captures(text)?[1]);
        let content_type = self.head.headers.get(header::CONTENT_TYPE);
        let start = &bytes[..bytes.len().min(PRESCAN_BYTES)];
        (content_type.and_then(|value| named(in_header, value.as_bytes())))
            .or_else(|| named(in_page, start).map(Encoding::output_encoding))
            .unwrap_or_else(|| match str::from_utf8(bytes) {
                Err(error) if error.error_len().is_some() => WINDOWS_1252,
                _ => UTF_8,
            })
    }
}

/// Many servers end a body of no stated length by closing, without TLS's goodbye.
fn ends_by_closing(head: &Parts, error: &hyper::Error) -> bool {
    let kind = error.source().and_then(|source| source.downcast_ref()).map(io::Error::kind);
    head.version < Version::HTTP_2
        && !head.headers.contains_key(header::TRANSFER_ENCODING)
        && kind == Some(io::ErrorKind::UnexpectedEof)
}

/// Like browsers, it passes over codings that it does not know, such as a misplaced `utf-8`.
fn decompressor<'a>(coding: &str, bytes: &'a [u8]) -> io::Result<Box<dyn Read + 'a>> {
    let is_zlib =
        matches!(*bytes, [a, b, ..] if a & 15 == 8 && u16::from_be_bytes([a, b]) % 31 == 0);
    Ok(match coding {
        "gzip" | "x-gzip" => Box::new(flate2::bufread::GzDecoder::new(bytes)),
        "deflate" if is_zlib => Box::new(flate2::bufread::ZlibDecoder::new(bytes)),
        "deflate" => Box::new(flate2::bufread::DeflateDecoder::new(bytes)),
        "br" => Box::new(brotli::Decompressor::new(bytes, 4096)),
        "zstd" => {
            let mut decoder = zstd::Decoder::with_buffer(bytes)?;
            decoder.window_log_max(ZSTD_WINDOW_LOG)?;
            Box::new(decoder)
        }
        _ => Box::new(bytes),
    })
}
