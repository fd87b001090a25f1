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

#[cfg(test)]
mod tests {
    use std::io;

    use futures_util::{StreamExt, stream};
    use tokio::time::Instant;

    use super::*;

    fn endless() -> impl futures_util::Stream<Item = io::Result<&'static str>> {
        stream::repeat("chunk").map(Ok)
    }

    #[tokio::test(start_paused = true)]
    async fn a_body_that_never_ends_or_stalls_is_given_up_on() {
        let status = async |body| read(body, 100).await.unwrap_err().0;
        assert_eq!(status(Body::from_stream(endless())).await, 413);

        let (stalling, began) = (endless().take(1).chain(stream::pending()), Instant::now());
        assert_eq!(status(Body::from_stream(stalling)).await, 408);
        assert_eq!(began.elapsed(), PATIENCE);
    }
}
