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
