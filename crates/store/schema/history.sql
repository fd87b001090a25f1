-- Checks not yet packed. One row holds many monitors' checks, so that a flush writes few pages.
CREATE TABLE journal (
    id {id},
    shard BIGINT NOT NULL,
    written_at BIGINT NOT NULL,
    checks {bytes} NOT NULL
);
CREATE INDEX journal_by_shard ON journal (shard, id);

-- These two are keyed by hour and then monitor, in one integer. They grow at one end, are pruned
-- at the other, and need no index.
CREATE TABLE check_packs (
    id {id},
    checks {bytes} NOT NULL
);

CREATE TABLE hourly_totals (
    id {id},
    totals {bytes} NOT NULL
);

-- Keyed by monitor and then day, so that a monitor's days lie together.
CREATE TABLE daily_totals (
    id {id},
    answered BIGINT NOT NULL,
    response_ms BIGINT NOT NULL,
    totals {bytes} NOT NULL
);

-- Monitors that have history. A deleted one's is removed later, in small batches.
CREATE TABLE history_owners (
    id {id}
);

-- The time for which a monitor's history came from another tool.
CREATE TABLE imported_histories (
    monitor_id BIGINT PRIMARY KEY REFERENCES monitors ON DELETE CASCADE,
    started_at BIGINT NOT NULL,
    ended_at BIGINT NOT NULL
);
