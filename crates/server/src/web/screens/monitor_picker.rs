//! Choosing monitors in a form: from a list while that is short, and else by typing their names.

use std::collections::HashMap;

use belfry_domain::id::MonitorId;
use belfry_ops::Error;
use belfry_ops::monitors::{ListMonitorNames, MonitorName};
use serde_json::Value;

use crate::web::form::{Field, Kind};
use crate::web::visit::Visit;

const MOST_LISTED: usize = 150;

/// A field's value is a monitor's key either way.
pub struct MonitorPicker {
    pub monitors: Vec<MonitorName>,
    places: HashMap<MonitorId, usize>,
}

impl MonitorPicker {
    /// It can find the `chosen` ones, however many monitors there are.
    pub async fn load(visit: &Visit, chosen: Vec<MonitorId>) -> Result<Self, Error> {
        // Enough to tell that there are too many, also when a form leaves its own monitor out.
        let monitors = visit.query(ListMonitorNames { most: MOST_LISTED + 2, ids: chosen }).await?;
        Ok(Self { places: monitors.iter().map(|it| it.id).zip(0..).collect(), monitors })
    }

    pub fn find(&self, id: MonitorId) -> Option<&MonitorName> {
        self.places.get(&id).map(|place| &self.monitors[*place])
    }

    pub fn keys(&self, ids: &[MonitorId]) -> Value {
        ids.iter().filter_map(|id| Some(self.find(*id)?.key.as_str())).collect()
    }

    pub fn one(
        &self,
        field: Field,
        none: &str,
        is_offered: impl Fn(&MonitorName) -> bool,
    ) -> Field {
        let none = (Value::Null, none.to_owned());
        let kind =
            self.choices(is_offered).map(|all| Kind::One([none].into_iter().chain(all).collect()));
        Field { blank: Value::Null, ..field.shown_as(kind.unwrap_or(Kind::Text)) }
    }

    pub fn several(&self, field: Field, is_offered: impl Fn(&MonitorName) -> bool) -> Field {
        match self.choices(is_offered) {
            Some(choices) => field.shown_as(Kind::Several(choices)),
            None => field.shown_as(Kind::Lines).like("One monitor's name on each line"),
        }
    }

    fn choices(&self, is_offered: impl Fn(&MonitorName) -> bool) -> Option<Vec<(Value, String)>> {
        let offered: Vec<_> = self.monitors.iter().filter(|it| is_offered(it)).collect();
        let choices = offered.iter().map(|it| (it.key.as_str().into(), it.name.clone()));
        (offered.len() <= MOST_LISTED).then(|| choices.collect())
    }
}
