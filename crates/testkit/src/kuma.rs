//! A made-up kuma.db, with the columns that an import reads.

use std::path::Path;

use belfry_domain::Time;
use rusqlite::Connection;

/// What 1.23 has.
const TABLES: &str = "
    PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
    CREATE TABLE setting (id INTEGER PRIMARY KEY, key, value);
    CREATE TABLE monitor (
        id INTEGER PRIMARY KEY, name, type DEFAULT 'http', active DEFAULT 1, parent, url, hostname,
        port, interval DEFAULT 60, retry_interval DEFAULT 60, timeout DEFAULT 48.0,
        maxretries DEFAULT 0, upside_down DEFAULT 0, expiry_notification DEFAULT 0,
        method DEFAULT 'GET', headers, body, accepted_statuscodes_json DEFAULT '[\"200-299\"]',
        keyword, invert_keyword, json_path, expected_value, push_token, auth_method,
        basic_auth_user, basic_auth_pass, proxy_id, docker_host, docker_container,
        dns_resolve_type, dns_resolve_server, database_connection_string, radius_password,
        mqtt_topic, mqtt_success_message);
    CREATE TABLE proxy (id INTEGER PRIMARY KEY, protocol, host, port, auth, username, password, active);
    CREATE TABLE docker_host (id INTEGER PRIMARY KEY, docker_daemon);
    CREATE TABLE notification (id INTEGER PRIMARY KEY, name, active DEFAULT 1, is_default, config);
    CREATE TABLE monitor_notification (id INTEGER PRIMARY KEY, monitor_id, notification_id);
    CREATE TABLE tag (id INTEGER PRIMARY KEY, name, color);
    CREATE TABLE monitor_tag (id INTEGER PRIMARY KEY, monitor_id, tag_id, value);
    CREATE TABLE status_page (id INTEGER PRIMARY KEY, slug, title, description, published DEFAULT 1);
    CREATE TABLE `group` (id INTEGER PRIMARY KEY, status_page_id, name, weight, public DEFAULT 1);
    CREATE TABLE monitor_group (id INTEGER PRIMARY KEY, monitor_id, group_id, weight);
    CREATE TABLE incident (
        id INTEGER PRIMARY KEY, status_page_id, title, content, style, created_date,
        last_updated_date, pin, active DEFAULT 1);
    CREATE TABLE maintenance (
        id INTEGER PRIMARY KEY, title, strategy, active DEFAULT 1, timezone, start_date, end_date,
        start_time, end_time, weekdays, days_of_month, interval_day, cron, duration);
    CREATE TABLE monitor_maintenance (id INTEGER PRIMARY KEY, monitor_id, maintenance_id);
    CREATE TABLE heartbeat (
        id INTEGER PRIMARY KEY, important BOOLEAN DEFAULT 0, monitor_id INTEGER, status SMALLINT,
        msg TEXT, time DATETIME, ping INTEGER, duration INTEGER DEFAULT 60, down_count DEFAULT 0);
    CREATE INDEX monitor_time_index ON heartbeat (monitor_id, time);";

/// While it is open, its latest rows are in its write-ahead log.
pub struct Kuma(Connection);

impl Kuma {
    pub fn create(path: &Path) -> Self {
        let kuma = Self(Connection::open(path).expect("a new database"));
        kuma.run(TABLES);
        kuma
    }

    pub fn run(&self, sql: &str) {
        self.0.execute_batch(sql).expect("valid SQL");
    }

    /// Gives every monitor a heartbeat each minute, interleaved as Kuma writes them. `status` is
    /// SQL over `minute` and `monitor.id`: 0 down, 1 up, 2 pending, 3 maintenance, or NULL for none.
    pub fn beat(&self, from: Time, minutes: u64, status: &str) {
        let from = from.millis() / 1000;
        self.run(&format!(
            "WITH RECURSIVE clock (minute) AS
                 (SELECT 0 UNION ALL SELECT minute + 1 FROM clock WHERE minute + 1 < {minutes})
             INSERT INTO heartbeat (monitor_id, status, msg, time, ping)
             SELECT monitor.id, {status}, iif(({status}) = 1, '200 - OK', 'No answer from ' || url),
                 datetime({from} + minute * 60, 'unixepoch', 'subsec'),
                 20 + (minute * 7919 + monitor.id * 31) % 61
             FROM clock CROSS JOIN monitor WHERE ({status}) IS NOT NULL"
        ));
    }

    /// As 2.x has it at `now`: totals, and beyond a day only the heartbeats that changed the status.
    pub fn upgrade(&self, now: Time) {
        let now = now.millis() / 1000;
        for (table, unit, days) in
            [("stat_minutely", 60, 1), ("stat_hourly", 3600, 30), ("stat_daily", 86_400, 365)]
        {
            self.run(&format!(
                "CREATE TABLE {table} AS SELECT monitor_id,
                     unixepoch(time) / {unit} * {unit} AS timestamp,
                     SUM(status = 1) AS up, SUM(status IN (0, 2)) AS down,
                     AVG(ping) FILTER (WHERE status = 1) AS ping,
                     json_object('maintenance', SUM(status = 3)) AS extras
                 FROM heartbeat GROUP BY 1, 2 HAVING timestamp >= {now} - {days} * 86400"
            ));
        }
        self.run(&format!(
            "DELETE FROM heartbeat WHERE unixepoch(time) < {now} - 86400 AND id IN (
                 SELECT id FROM (
                     SELECT id, status, lag(status) OVER (PARTITION BY monitor_id ORDER BY time) AS was
                     FROM heartbeat)
                 WHERE status = was OR status = 2 OR status = 1 AND was = 2)"
        ));
    }
}
