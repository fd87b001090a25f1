-- A monitor without a row is unknown.
CREATE TABLE monitor_states (
    monitor_id BIGINT PRIMARY KEY REFERENCES monitors ON DELETE CASCADE,
    status TEXT NOT NULL,
    raw_status TEXT NOT NULL, -- what the checks say, also during maintenance
    raw_status_since BIGINT NOT NULL,
    message TEXT NOT NULL
);
