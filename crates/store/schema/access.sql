CREATE TABLE users (
    id {id},
    username TEXT NOT NULL,
    username_key TEXT NOT NULL UNIQUE, -- lower case
    role TEXT NOT NULL,
    password_hash TEXT,
    second_factor {bytes}, -- sealed
    outside_identity TEXT UNIQUE, -- the OpenID provider, and who the user is there
    created_at BIGINT NOT NULL
);

CREATE TABLE sessions (
    digest {bytes} PRIMARY KEY,
    user_id BIGINT NOT NULL REFERENCES users ON DELETE CASCADE,
    needs_code BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);

CREATE TABLE invitations (
    id {id},
    digest {bytes} NOT NULL UNIQUE,
    invitee TEXT NOT NULL,
    role TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);

-- Recent attempts that have not succeeded.
CREATE TABLE sign_in_attempts (
    digest {bytes} PRIMARY KEY, -- of a name, an address or both; a name may be a mistyped password
    attempts BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE INDEX sign_in_attempts_by_expiry ON sign_in_attempts (expires_at);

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
