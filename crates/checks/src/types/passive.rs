//! Types that have nothing to set, because their status comes from elsewhere.

use belfry_domain::{Address, Problems};

use crate::protocol::Prepared;

pub(super) fn prepare_group(target: &Address, (): &()) -> Result<Prepared, Problems> {
    without_target(target).map(|()| Prepared::Group)
}

/// Its target is free text, which inbound alerts are matched against.
pub(super) fn prepare_external(_: &Address, (): &()) -> Result<Prepared, Problems> {
    Ok(Prepared::External)
}

pub(super) fn without_target(target: &Address) -> Result<(), Problems> {
    let refusal = || Problems::one("target", "must be empty for this type of monitor");
    target.is_empty().then_some(()).ok_or_else(refusal)
}
