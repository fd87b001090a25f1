//! Maintenance windows, and the monitors that they cover.

use std::collections::{BTreeSet, HashMap};

use belfry_domain::Time;
use belfry_domain::id::{MonitorId, PageId, WindowId};
use belfry_domain::maintenance::{Schedule, Window};
use itertools::Itertools;

use crate::{Db, Json, Result, Tx};

/// What is in maintenance at one moment.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Maintenance {
    /// Each covered monitor, members of covered groups included, with the oldest window over it.
    pub monitors: HashMap<MonitorId, WindowId>,
    /// `monitors` holds until this time, or until the next edit.
    pub next_change: Option<Time>,
}

impl Db {
    pub async fn maintenance(&mut self, now: Time) -> Result<Maintenance> {
        let windows = self.windows_where("deactivated_at IS NULL", params![]).await?;
        let open = windows.iter().filter(|it| it.is_open(now)).map(|it| it.id).collect_vec();
        let covered = self.covered_monitors(&open).await?;
        Ok(Maintenance {
            monitors: covered.into_iter().rev().map(|(window, id)| (id, window)).collect(),
            next_change: windows.iter().filter_map(|window| window.next_change(now)).min(),
        })
    }

    /// The monitors that these windows name, and all members of those that are groups.
    pub async fn covered_monitors(
        &mut self,
        windows: &[WindowId],
    ) -> Result<Vec<(WindowId, MonitorId)>> {
        // Not one recursive query, for which PostgreSQL reads every monitor.
        let sql = "SELECT window_id, monitor_id FROM window_monitors
                   WHERE window_id IN (SELECT value FROM json_each($1))";
        let mut found: Vec<(WindowId, MonitorId)> = self.all(sql, params![Json(windows)]).await?;
        let mut covered = BTreeSet::from_iter(found.clone());
        while !found.is_empty() {
            let sql = "SELECT parent_id, id FROM monitors
                       WHERE parent_id IN (SELECT value FROM json_each($1))";
            let groups = found.iter().map(|(_, id)| id).collect_vec();
            let members: Vec<(MonitorId, MonitorId)> = self.all(sql, params![Json(groups)]).await?;
            let members = members.into_iter().into_group_map();
            let inside = |(window, group)| {
                members.get(&group).into_iter().flatten().map(move |id| (window, *id))
            };
            found = found.into_iter().flat_map(inside).filter(|it| covered.insert(*it)).collect();
        }
        Ok(covered.into_iter().collect())
    }

    /// Oldest first.
    pub async fn windows(&mut self) -> Result<Vec<Window>> {
        self.windows_where("TRUE", params![]).await
    }

    pub async fn window(&mut self, id: WindowId) -> Result<Option<Window>> {
        Ok(self.windows_where("id = $1", params![id]).await?.pop())
    }

    /// Those that the page announces.
    pub async fn page_windows(&mut self, page: PageId) -> Result<Vec<Window>> {
        let announced = "id IN (SELECT window_id FROM window_pages WHERE page_id = $1)";
        self.windows_where(announced, params![page]).await
    }

    async fn windows_where(
        &mut self,
        condition: &str,
        with: &[crate::sql::Param<'_>],
    ) -> Result<Vec<Window>> {
        let sql = format!(
            "SELECT id, title, description, schedule, activated_at, deactivated_at
             FROM windows WHERE {condition} ORDER BY id"
        );
        let rows: Vec<(WindowId, _, _, Json<Schedule>, _, _)> = self.all(&sql, with).await?;
        let ids = Json(rows.iter().map(|row| row.0).collect_vec());
        let links = |table, column| {
            format!(
                "SELECT window_id, {column} FROM {table}
                 WHERE window_id IN (SELECT value FROM json_each($1)) ORDER BY {column}"
            )
        };
        let monitors: Vec<(WindowId, MonitorId)> =
            self.all(&links("window_monitors", "monitor_id"), params![ids]).await?;
        let pages: Vec<(WindowId, PageId)> =
            self.all(&links("window_pages", "page_id"), params![ids]).await?;
        let mut monitors = monitors.into_iter().into_group_map();
        let mut pages = pages.into_iter().into_group_map();
        let window =
            |(id, title, description, Json(schedule), activated_at, deactivated_at)| Window {
                id,
                title,
                description,
                schedule,
                activated_at,
                deactivated_at,
                monitor_ids: monitors.remove(&id).unwrap_or_default(),
                status_page_ids: pages.remove(&id).unwrap_or_default(),
            };
        Ok(rows.into_iter().map(window).collect())
    }
}

impl Tx {
    /// Stores `window` under a new id, whatever its own is.
    pub async fn insert_window(&mut self, window: &Window) -> Result<WindowId> {
        let sql = "INSERT INTO windows (title, description, schedule, activated_at, deactivated_at)
                   VALUES ($1, $2, $3, $4, $5) RETURNING id";
        let Window { title, description, schedule, activated_at, deactivated_at, .. } = window;
        let id = self
            .one(sql, params![title, description, Json(schedule), activated_at, deactivated_at])
            .await?;
        self.link_window(id, window).await?;
        Ok(id)
    }

    pub async fn update_window(&mut self, window: &Window) -> Result<()> {
        let sql = "UPDATE windows SET title = $1, description = $2, schedule = $3,
                   activated_at = $4, deactivated_at = $5 WHERE id = $6";
        let Window { id, title, description, schedule, activated_at, deactivated_at, .. } = window;
        self.execute(
            sql,
            params![title, description, Json(schedule), activated_at, deactivated_at, id],
        )
        .await?;
        self.execute("DELETE FROM window_monitors WHERE window_id = $1", params![id]).await?;
        self.execute("DELETE FROM window_pages WHERE window_id = $1", params![id]).await?;
        self.link_window(*id, window).await
    }

    pub async fn delete_window(&mut self, id: WindowId) -> Result<()> {
        self.execute("DELETE FROM windows WHERE id = $1", params![id]).await.map(drop)
    }

    async fn link_window(&mut self, id: WindowId, window: &Window) -> Result<()> {
        let monitors = window.monitor_ids.iter().unique().map(|it| row![id, it]).collect();
        self.insert_all::<(), _>("INSERT INTO window_monitors", monitors, "").await?;
        let pages = window.status_page_ids.iter().unique().map(|it| row![id, it]).collect();
        self.insert_all::<(), _>("INSERT INTO window_pages", pages, "").await.map(drop)
    }
}
