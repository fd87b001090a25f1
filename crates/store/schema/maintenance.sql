CREATE TABLE windows (
    id {id},
    title TEXT NOT NULL,
    description TEXT NOT NULL,
    schedule TEXT NOT NULL,
    activated_at BIGINT NOT NULL,
    deactivated_at BIGINT -- null while it is switched on
);

CREATE TABLE window_monitors (
    window_id BIGINT NOT NULL REFERENCES windows ON DELETE CASCADE,
    monitor_id BIGINT NOT NULL REFERENCES monitors ON DELETE CASCADE,
    PRIMARY KEY (window_id, monitor_id)
);
CREATE INDEX monitor_windows ON window_monitors (monitor_id);

CREATE TABLE window_pages (
    window_id BIGINT NOT NULL REFERENCES windows ON DELETE CASCADE,
    page_id BIGINT NOT NULL REFERENCES pages ON DELETE CASCADE,
    PRIMARY KEY (window_id, page_id)
);
CREATE INDEX page_windows ON window_pages (page_id);
