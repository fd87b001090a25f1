//! One attempt at one delivery.
