//! The monitor types. Each is a module with a `prepare` function, whose second argument names the
//! type's fields, and one entry in the list below.

mod dns;
mod http;
mod json_query;
mod keyword;
mod passive;
pub(crate) mod ping;
pub(crate) mod push;
mod tcp;
mod tls;

use belfry_domain::word_enum;

use crate::catalogue::Entry;

macro_rules! monitor_types {
    ($($(#[$meta:meta])* $variant:ident = $word:literal => $prepare:path,)+) => {
        word_enum! {
            #[derive(Default)]
            pub enum MonitorType { $($(#[$meta])* $variant = $word),+ }
        }

        /// In the order of [`MonitorType`].
        pub(crate) fn entries() -> Vec<Entry> {
            vec![$(Entry::of($prepare)),+]
        }
    };
}

monitor_types! {
    #[default]
    Http = "http" => http::prepare,
    Keyword = "keyword" => keyword::prepare,
    JsonQuery = "json_query" => json_query::prepare,
    Tcp = "tcp" => tcp::prepare,
    Tls = "tls" => tls::prepare,
    Dns = "dns" => dns::prepare,
    Ping = "ping" => ping::prepare,
    Push = "push" => push::prepare,
    Group = "group" => passive::prepare_group,
    External = "external" => passive::prepare_external,
}
