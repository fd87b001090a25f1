-- A monitor without a row is unknown.
CREATE TABLE monitor_states (
    monitor_id BIGINT PRIMARY KEY REFERENCES monitors ON DELETE CASCADE,
    status TEXT NOT NULL,
    raw_status TEXT NOT NULL, -- what the checks say, also during maintenance
    raw_status_since BIGINT NOT NULL,
    message TEXT NOT NULL,
    watched_since BIGINT,
    failing_place TEXT -- its host, address and dependencies, while it fails
);
CREATE INDEX monitors_not_up ON monitor_states (monitor_id) WHERE status <> 'up';
CREATE INDEX failing_monitors ON monitor_states (monitor_id) WHERE failing_place IS NOT NULL;

-- All that the status machine knows. It is apart so that lists of monitors read narrow rows.
CREATE TABLE machine_states (
    monitor_id BIGINT PRIMARY KEY REFERENCES monitors ON DELETE CASCADE,
    kept TEXT NOT NULL
);

CREATE TABLE events (
    id {id},
    monitor_id BIGINT NOT NULL REFERENCES monitors ON DELETE CASCADE,
    kind TEXT NOT NULL,
    started_at BIGINT NOT NULL,
    ended_at BIGINT NOT NULL, -- the end of time while it lasts, so that one range finds it
    cause TEXT,
    message TEXT NOT NULL,
    is_false BIGINT NOT NULL DEFAULT 0,
    diagnosis TEXT
);
CREATE INDEX events_in_order ON events (monitor_id, id);
CREATE INDEX events_by_end ON events (monitor_id, ended_at);

-- One row, kept by the node that runs the checks.
CREATE TABLE engine_progress (
    watched_until BIGINT,
    last_event_id BIGINT NOT NULL
);
INSERT INTO engine_progress VALUES (NULL, 0);

-- When no node ran checks.
CREATE TABLE absences (
    ended_at BIGINT PRIMARY KEY,
    started_at BIGINT NOT NULL
);

-- Belfry's own and its probes', while they last.
CREATE TABLE troubles (
    kind TEXT NOT NULL,
    probe TEXT,
    since BIGINT NOT NULL,
    message TEXT NOT NULL
);

-- Pushes and the like, from when they are acknowledged until the status machine has taken them.
CREATE TABLE reports (
    id {id},
    monitor_id BIGINT NOT NULL,
    report TEXT NOT NULL
);

-- For each time that a probe has started, the number below which its checks are stored.
CREATE TABLE probe_runs (
    location TEXT NOT NULL,
    run TEXT NOT NULL,
    through BIGINT NOT NULL,
    heard_at BIGINT NOT NULL,
    PRIMARY KEY (location, run)
);
