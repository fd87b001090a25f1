-- A monitor with nothing to remember has no row. The row outlives its monitor until it is reviewed.
CREATE TABLE watches (
    monitor_id BIGINT PRIMARY KEY,
    is_open BIGINT NOT NULL,
    review_at BIGINT,
    watch TEXT NOT NULL
);
CREATE INDEX watches_due ON watches (review_at) WHERE review_at IS NOT NULL;

CREATE TABLE mutes (
    monitor_id BIGINT UNIQUE REFERENCES monitors ON DELETE CASCADE, -- null for every monitor
    ends_at BIGINT NOT NULL
);

-- One ordered queue, for a channel or a subscriber.
CREATE TABLE lanes (
    id {id},
    channel_id BIGINT UNIQUE REFERENCES channels ON DELETE CASCADE,
    subscriber_id BIGINT UNIQUE REFERENCES subscribers ON DELETE CASCADE,
    due_at BIGINT, -- null while it is empty
    through BIGINT, -- the last delivery in the message that is being tried
    failing_since BIGINT,
    last_error TEXT,
    last_sent_at BIGINT,
    sent BIGINT NOT NULL DEFAULT 0,
    failed BIGINT NOT NULL DEFAULT 0,
    failed_attempts BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX lanes_due ON lanes (due_at) WHERE due_at IS NOT NULL;

CREATE TABLE deliveries (
    id {id},
    lane_id BIGINT NOT NULL REFERENCES lanes ON DELETE CASCADE,
    queued_at BIGINT NOT NULL,
    alert_key TEXT,
    alert TEXT,
    letter {bytes}, -- sealed, and erased once it is finished
    state TEXT NOT NULL DEFAULT 'queued',
    attempts BIGINT NOT NULL DEFAULT 0,
    finished_at BIGINT,
    error TEXT
);
CREATE INDEX deliveries_by_lane ON deliveries (lane_id, id);
CREATE INDEX deliveries_queued ON deliveries (lane_id, id) WHERE state = 'queued';
CREATE INDEX deliveries_unsent ON deliveries (lane_id, state, id) WHERE state <> 'sent';
CREATE INDEX deliveries_by_key ON deliveries (lane_id, alert_key);
CREATE INDEX deliveries_finished ON deliveries (finished_at) WHERE finished_at IS NOT NULL;

CREATE TABLE sources (
    id {id},
    name TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    digest {bytes} NOT NULL UNIQUE,
    created_at BIGINT NOT NULL,
    last_heard_at BIGINT,
    last_unmatched TEXT
);

-- The latest word of each of a source's alerts, for each monitor that it is about.
CREATE TABLE source_alerts (
    source_id BIGINT NOT NULL REFERENCES sources ON DELETE CASCADE,
    fingerprint TEXT NOT NULL,
    monitor_id BIGINT NOT NULL REFERENCES monitors ON DELETE CASCADE,
    status TEXT NOT NULL,
    sent_at BIGINT,
    message TEXT NOT NULL,
    PRIMARY KEY (source_id, fingerprint, monitor_id)
);
CREATE INDEX source_alerts_by_monitor ON source_alerts (monitor_id);
