-- Monitors, pages and incidents here are those of a platform, which need not be Belfry.

CREATE TABLE signals (
    platform TEXT NOT NULL,
    monitor_id BIGINT NOT NULL,
    revision BIGINT NOT NULL, -- the change sequence at which it arrived
    received_at BIGINT NOT NULL,
    standing TEXT NOT NULL,
    PRIMARY KEY (platform, monitor_id)
);
CREATE INDEX signals_by_revision ON signals (platform, revision);

CREATE TABLE ledgers (
    platform TEXT NOT NULL,
    page_id BIGINT NOT NULL,
    version BIGINT NOT NULL,
    ledger TEXT NOT NULL,
    PRIMARY KEY (platform, page_id)
);

CREATE TABLE runs (
    id {id},
    platform TEXT NOT NULL,
    page_id BIGINT NOT NULL,
    incident_id BIGINT,
    created_at BIGINT NOT NULL,
    step TEXT NOT NULL,
    title TEXT NOT NULL,
    message TEXT NOT NULL,
    outcome TEXT NOT NULL,
    error TEXT,
    workings TEXT NOT NULL -- facts, evidence, tool calls and verdicts
);
CREATE INDEX runs_by_platform ON runs (platform, id);

CREATE TABLE drafts (
    id {id},
    page_id BIGINT NOT NULL,
    incident_id BIGINT, -- none while it would open one
    run_id BIGINT NOT NULL,
    state TEXT NOT NULL,
    stage TEXT NOT NULL,
    title TEXT NOT NULL,
    message TEXT NOT NULL,
    components TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    closed_at BIGINT
);
CREATE INDEX drafts_by_state ON drafts (state, id);
