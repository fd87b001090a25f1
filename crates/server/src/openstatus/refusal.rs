//! Refusing input by the name that its sender gave it.

use belfry_domain::Problems;
use belfry_ops::{Error, Result};

/// Takes each field's name, whether it asks for something, and why Belfry cannot give that.
pub fn refuse(fields: &[(&str, bool, &str)]) -> Result<()> {
    let mut problems = Problems::default();
    for (field, _, reason) in fields.iter().filter(|(_, is_asked, _)| *is_asked) {
        problems.add(*field, format!("has no meaning in Belfry, where {reason}"));
    }
    Ok(problems.into_result()?)
}

pub fn required<T>(field: &str, value: Option<T>) -> Result<T> {
    value.ok_or_else(|| Error::invalid(field, "is required"))
}

/// Takes pairs of Belfry's name for a field and OpenStatus's. A path into a field is cut to it.
pub fn renaming(names: &[(&str, &str)]) -> impl FnOnce(Error) -> Error {
    move |mut error| {
        if let Error::Invalid(problems) = &mut error {
            for problem in &mut problems.0 {
                let root = problem.field.split(['.', '[']).next();
                if let Some((_, theirs)) = names.iter().find(|(ours, _)| Some(*ours) == root) {
                    problem.field = (*theirs).to_owned();
                }
            }
        }
        error
    }
}
