//! Why a check failed. A cause earns its place when an operator would act differently on it.

use crate::word_enum;

word_enum! {
    pub enum Cause {
        Dns = "dns",
        Unreachable = "unreachable",
        ConnectionRefused = "connection_refused",
        ConnectTimeout = "connect_timeout",
        ConnectionReset = "connection_reset",
        TlsExpired = "tls_expired",
        TlsNameMismatch = "tls_name_mismatch",
        TlsUntrusted = "tls_untrusted",
        TlsHandshake = "tls_handshake",
        ResponseTimeout = "response_timeout",
        ServerError = "server_error",
        RateLimited = "rate_limited",
        AuthRejected = "auth_rejected",
        UnexpectedStatus = "unexpected_status",
        RedirectLoop = "redirect_loop",
        WrongContent = "wrong_content",
        ProtocolError = "protocol_error",
        Slow = "slow",
        PushMissed = "push_missed",
        /// Something else said that it failed: a push, or another monitoring system.
        Reported = "reported",
    }
}

impl Cause {
    /// The cause behind an HTTP status that a monitor does not accept.
    pub fn of_http_status(code: u16) -> Self {
        match code {
            401 | 403 | 407 => Self::AuthRejected,
            429 => Self::RateLimited,
            500..=599 => Self::ServerError,
            _ => Self::UnexpectedStatus,
        }
    }
}
