//! The supervised loops that schedule, record, deliver and respond.
