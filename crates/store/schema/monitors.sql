CREATE TABLE monitors (
    id {id},
    key TEXT NOT NULL UNIQUE, -- what a configuration document knows it by; a rename keeps it
    revision BIGINT NOT NULL, -- the change sequence at its last edit
    name TEXT NOT NULL,
    name_key {bytes} NOT NULL, -- to find and sort it by; both engines order bytes alike
    description TEXT NOT NULL,
    monitor_type TEXT NOT NULL,
    target TEXT NOT NULL, -- masked
    parent_id BIGINT REFERENCES monitors ON DELETE SET NULL,
    active BIGINT NOT NULL,
    paused_by_document BIGINT NOT NULL,
    sort_order BIGINT NOT NULL,
    source TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    push_digest {bytes},
    search_text TEXT NOT NULL, -- name, target and description, in lower case
    rules TEXT NOT NULL,
    shown TEXT NOT NULL, -- the type's settings, masked
    sealed {bytes} NOT NULL -- the type's settings and the push token
);
CREATE INDEX monitors_by_revision ON monitors (revision, id);
CREATE INDEX monitors_in_order ON monitors (sort_order, name_key, id);
CREATE INDEX monitors_by_name ON monitors (name_key);
CREATE INDEX monitors_by_type ON monitors (monitor_type, id);
CREATE INDEX paused_monitors ON monitors (id) WHERE active = 0;
CREATE INDEX monitors_by_parent ON monitors (parent_id) WHERE parent_id IS NOT NULL;
CREATE UNIQUE INDEX monitors_by_push ON monitors (push_digest) WHERE push_digest IS NOT NULL;

-- What public text must not hold.
CREATE TABLE private_words (
    monitor_id BIGINT NOT NULL REFERENCES monitors ON DELETE CASCADE,
    clue BIGINT NOT NULL, -- a short keyed digest of a part of the word
    word {bytes} NOT NULL -- sealed
);
CREATE INDEX private_words_by_monitor ON private_words (monitor_id);
CREATE INDEX private_words_by_clue ON private_words (clue);

CREATE TABLE dependencies (
    monitor_id BIGINT NOT NULL REFERENCES monitors ON DELETE CASCADE,
    depends_on BIGINT NOT NULL REFERENCES monitors ON DELETE CASCADE,
    PRIMARY KEY (monitor_id, depends_on)
);
CREATE INDEX dependents ON dependencies (depends_on);

CREATE TABLE locations (
    id {id},
    name TEXT NOT NULL UNIQUE, -- never changes, since history holds it
    label TEXT NOT NULL,
    digest {bytes} UNIQUE, -- of its probe's token
    created_at BIGINT NOT NULL,
    last_seen_at BIGINT,
    version TEXT
);
INSERT INTO locations (name, label, created_at) VALUES ('server', '', 0);

-- A monitor that the server alone checks has no rows.
CREATE TABLE monitor_locations (
    monitor_id BIGINT NOT NULL REFERENCES monitors ON DELETE CASCADE,
    -- Deferred, so that a document can remove a location before it moves its monitors.
    location TEXT NOT NULL REFERENCES locations (name) DEFERRABLE INITIALLY DEFERRED,
    PRIMARY KEY (monitor_id, location)
);
CREATE INDEX location_monitors ON monitor_locations (location, monitor_id);

CREATE TABLE tags (
    id {id},
    name TEXT NOT NULL,
    name_key TEXT NOT NULL UNIQUE, -- lower case
    color TEXT NOT NULL
);

CREATE TABLE monitor_tags (
    monitor_id BIGINT NOT NULL REFERENCES monitors ON DELETE CASCADE,
    tag_id BIGINT NOT NULL REFERENCES tags ON DELETE CASCADE,
    value TEXT,
    PRIMARY KEY (monitor_id, tag_id)
);
CREATE INDEX tagged ON monitor_tags (tag_id, monitor_id);

CREATE TABLE channels (
    id {id},
    name TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    style TEXT NOT NULL, -- follows from the kind
    active BIGINT NOT NULL,
    urgent_only BIGINT NOT NULL,
    is_default BIGINT NOT NULL, -- given to a new monitor that names no channels
    sealed {bytes} NOT NULL,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL
);

CREATE TABLE monitor_channels (
    monitor_id BIGINT NOT NULL REFERENCES monitors ON DELETE CASCADE,
    channel_id BIGINT NOT NULL REFERENCES channels ON DELETE CASCADE,
    escalation BIGINT NOT NULL,
    PRIMARY KEY (monitor_id, channel_id)
);
CREATE INDEX channel_monitors ON monitor_channels (channel_id);
