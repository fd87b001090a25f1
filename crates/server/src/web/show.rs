//! How values read on a screen. State is always a word and a shape as well as a colour.

use std::time::Duration;

use askama::filters::Safe;
use belfry_domain::incident::Stage;
use belfry_domain::location::Presence;
use belfry_domain::maintenance::WindowState;
use belfry_domain::monitor::Status;
use belfry_domain::status::EventKind;
use belfry_domain::{Time, text};
use belfry_store::alerts::DeliveryState;
use belfry_store::responder::RunOutcome;
use itertools::Itertools;

pub type Markup = Safe<String>;

const SPELLINGS: &[&str] = &[
    "AMQP",
    "API",
    "CA",
    "CSS",
    "DNS",
    "gRPC",
    "HTTP",
    "ID",
    "IMAP",
    "IP",
    "IPv4",
    "IPv6",
    "JSON",
    "MCP",
    "MQTT",
    "mTLS",
    "OID",
    "NTP",
    "OAuth",
    "OAuth2",
    "REST",
    "SMTP",
    "SNMP",
    "SQL",
    "SSH",
    "MySQL",
    "PEM",
    "RabbitMQ",
    "RDAP",
    "OpenStatus",
    "JS",
    "CLI",
    "TCP",
    "TLS",
    "UDP",
    "URL",
    "WebSocket",
];

/// A name from the wire as a label: `tls_client_key` is "TLS client key".
pub fn label(name: &str) -> String {
    let spelled = |word| SPELLINGS.iter().copied().find(|it| it.eq_ignore_ascii_case(word));
    let mut words = name.split('_').enumerate().map(|(place, word)| match spelled(word) {
        Some(spelling) => spelling.to_owned(),
        None if place == 0 => capitalised(word),
        None => word.to_owned(),
    });
    words.join(" ")
}

fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

pub trait Sentence {
    fn sentence(&self) -> String;
    fn label(&self) -> String;
}

impl<T: ToString> Sentence for T {
    fn sentence(&self) -> String {
        format!("{}.", capitalised(self.to_string().trim_end_matches('.')))
    }

    fn label(&self) -> String {
        label(&self.to_string())
    }
}

/// `tone` is a monitor's status, which names both a colour and a shape.
pub fn sign(tone: Status) -> Markup {
    Safe(format!(r##"<svg class="sign {tone}" aria-hidden="true"><use href="#{tone}"/></svg>"##))
}

/// `word` is one of Belfry's own.
pub fn state(tone: Status, word: &str) -> Markup {
    Safe(format!(r#"<span class="state {tone}">{}{}</span>"#, sign(tone).0, label(word)))
}

pub trait State {
    fn tone(&self) -> Status;
    fn state(&self) -> Markup;

    fn sign(&self) -> Markup {
        sign(self.tone())
    }
}

/// Shows each of a word enum's values in the tone of a status.
macro_rules! tones {
    ($($name:ty { $($value:pat => $tone:expr),+ $(,)? })+) => {$(
        impl State for $name {
            fn tone(&self) -> Status {
                match *self { $($value => $tone),+ }
            }

            fn state(&self) -> Markup {
                state(self.tone(), &self.to_string())
            }
        }
    )+};
}

tones! {
    Status { status => status }
    Stage {
        Self::Investigating | Self::Identified => Status::Down,
        Self::Monitoring => Status::Degraded,
        Self::Resolved => Status::Up,
    }
    EventKind {
        Self::Down => Status::Down,
        Self::Degraded | Self::Flapping | Self::CertExpiring | Self::DomainExpiring => Status::Degraded,
        Self::Up | Self::Resumed => Status::Up,
        Self::Maintenance => Status::Maintenance,
        Self::Paused => Status::Paused,
        Self::Unknown => Status::Unknown,
    }
    DeliveryState {
        Self::Sent => Status::Up,
        Self::Queued => Status::Unknown,
        Self::Failed => Status::Down,
        Self::Dropped => Status::Paused,
    }
    RunOutcome {
        Self::Published => Status::Up,
        Self::Pending | Self::Drafted | Self::DryRun => Status::Unknown,
        Self::Failed => Status::Down,
    }
    Presence {
        Self::Online => Status::Up,
        Self::Waiting => Status::Unknown,
        Self::Silent => Status::Down,
    }
    WindowState {
        Self::Active => Status::Maintenance,
        Self::Scheduled => Status::Unknown,
        Self::Paused | Self::Ended => Status::Paused,
    }
}

/// Written in UTC, so that a screen does not change as time passes. The script rewrites it.
pub trait Moment {
    /// As a date and time in the reader's zone.
    fn at(&self) -> Markup;
    /// As a distance from now.
    fn ago(&self) -> Markup;
    /// As how long something has lasted since then.
    fn lasted(&self) -> Markup;
}

impl Moment for Time {
    fn at(&self) -> Markup {
        time(*self, "", "")
    }

    fn ago(&self) -> Markup {
        time(*self, " data-ago", "")
    }

    fn lasted(&self) -> Markup {
        time(*self, " data-lasted", "since ")
    }
}

fn time(time: Time, mark: &str, lead: &str) -> Markup {
    let text = time.timestamp().strftime("%-d %b %Y, %H:%M:%S UTC");
    Safe(format!(r#"<time datetime="{time}"{mark}>{lead}{text}</time>"#))
}

const NOTHING: &str = "–";

pub trait Figure {
    fn figure(&self) -> String;
}

/// A percentage.
impl Figure for f64 {
    fn figure(&self) -> String {
        format!("{self}%")
    }
}

/// Milliseconds.
impl Figure for u32 {
    fn figure(&self) -> String {
        match self {
            ..10_000 => format!("{self} ms"),
            _ => format!("{:.1} s", f64::from(*self) / 1000.0),
        }
    }
}

/// Seconds.
impl Figure for u64 {
    fn figure(&self) -> String {
        text::span(Duration::from_secs(*self))
    }
}

impl<T: Figure> Figure for Option<T> {
    fn figure(&self) -> String {
        self.as_ref().map_or(NOTHING.into(), T::figure)
    }
}

pub trait Count {
    /// With its thousands apart.
    fn grouped(&self) -> String;

    /// "1 monitor", "1,200 monitors".
    fn of(&self, noun: &str) -> String {
        let count = self.grouped();
        format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
    }
}

impl Count for u64 {
    fn grouped(&self) -> String {
        let digits = self.to_string();
        digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).join(",")
    }
}

impl Count for u32 {
    fn grouped(&self) -> String {
        u64::from(*self).grouped()
    }
}

impl Count for usize {
    fn grouped(&self) -> String {
        (*self as u64).grouped()
    }
}

pub trait Prose {
    /// Markdown, as a status page would show it.
    fn prose(&self) -> Markup;
}

impl Prose for str {
    fn prose(&self) -> Markup {
        Safe(belfry_pages::prose::html(self))
    }
}
