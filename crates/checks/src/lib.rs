//! Settings in, one check out.
