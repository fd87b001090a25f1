//! The only way out: resolver, TLS, address policy, deadlines and size caps.

mod certificate;
mod clock;
mod dial;
mod dns;
mod endpoint;
mod failure;
mod network;
mod outbound;
mod policy;
pub mod random;
pub mod tls;

pub use clock::Clock;
pub use dial::{most_telling, race, unsent};
pub use dns::Family;
pub use endpoint::{Endpoint, Host};
pub use failure::Failure;
pub use network::Network;
pub use outbound::{Outbound, Reply};
pub use policy::{Chooser, Policy, is_public};
