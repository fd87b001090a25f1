CREATE TABLE change_sequence (
    edits BIGINT NOT NULL,
    events BIGINT NOT NULL
);
INSERT INTO change_sequence VALUES (0, 0);

CREATE TABLE leases (
    name TEXT PRIMARY KEY,
    node TEXT NOT NULL,
    fence BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);

-- Checks from another node or a probe, until the recorder has stored them.
CREATE TABLE arrivals (
    id {id},
    location TEXT NOT NULL,
    finished TEXT NOT NULL,
    strain TEXT
);

-- Requests for checks out of turn, kept for a minute.
CREATE TABLE nudges (
    id {id},
    location TEXT NOT NULL,
    sent_at BIGINT NOT NULL,
    nudges TEXT NOT NULL
);
