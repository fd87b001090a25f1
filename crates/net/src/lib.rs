//! The only way out: resolver, TLS, address policy, deadlines and size caps.

mod clock;
pub mod random;

pub use clock::Clock;
