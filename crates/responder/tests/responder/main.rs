//! The responder at work, on a clock that leaps from one timer to the next.

mod people;
mod plan;
mod recovery;
mod rig;
mod simulation;
mod words;
mod world;
