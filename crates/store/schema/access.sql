CREATE TABLE users (
    id {id},
    username TEXT NOT NULL,
    username_key TEXT NOT NULL UNIQUE, -- lower case
    role TEXT NOT NULL,
    password_hash TEXT,
    created_at BIGINT NOT NULL
);

CREATE TABLE tokens (
    id {id},
    name TEXT NOT NULL,
    digest {bytes} NOT NULL UNIQUE,
    prefix TEXT NOT NULL,
    scope TEXT NOT NULL,
    may_notify BIGINT NOT NULL,
    -- Null for a token made on the command line, whose owner is whoever can read the data.
    user_id BIGINT REFERENCES users ON DELETE CASCADE,
    created_at BIGINT NOT NULL,
    expires_at BIGINT
);

CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    sealed {bytes} NOT NULL
);

CREATE TABLE audit (
    id {id},
    at BIGINT NOT NULL,
    actor TEXT NOT NULL,
    user_id BIGINT,
    token_id BIGINT,
    door TEXT NOT NULL,
    operation TEXT NOT NULL,
    subject_id BIGINT,
    summary TEXT NOT NULL
);
