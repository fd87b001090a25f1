//! OpenStatus's wire types, and its client as a responder platform.
