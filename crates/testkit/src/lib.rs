//! What tests share: throw-away databases, a clock to turn by hand, and loopback stand-ins.

mod clock;
mod database;
mod generated;
pub mod kuma;
mod loopback;
pub mod model;
pub mod openstatus;

pub use clock::TestClock;
pub use database::TestDatabase;
pub use generated::assert_current;
pub use loopback::{client, eventually, serve};
