//! Reading a request's body, within bounds of size and time.

use std::time::Duration;

use axum::body::{Body, HttpBody, to_bytes};
use axum::http::StatusCode;
use bytes::Bytes;

const PATIENCE: Duration = Duration::from_secs(60);

/// Without the byte-order mark that some editors add.
pub async fn read(body: Body, largest: usize) -> Result<Bytes, (StatusCode, String)> {
    let too_large = || {
        let reason = format!("the body must arrive whole, and be at most {} KiB", largest >> 10);
        (StatusCode::PAYLOAD_TOO_LARGE, reason)
    };
    if body.size_hint().lower() > largest as u64 {
        return Err(too_large());
    }
    let too_slow = |_| (StatusCode::REQUEST_TIMEOUT, "the body took too long to arrive".into());
    let read = tokio::time::timeout(PATIENCE, to_bytes(body, largest)).await.map_err(too_slow)?;
    let bytes = read.map_err(|_| too_large())?;
    Ok(bytes.slice_ref(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes)))
}
