-- A page without a row takes no subscribers.
CREATE TABLE subscriptions (
    page_id BIGINT PRIMARY KEY REFERENCES pages ON DELETE CASCADE,
    enabled BIGINT NOT NULL,
    channel_id BIGINT REFERENCES channels ON DELETE SET NULL,
    webhooks BIGINT NOT NULL
);

-- Every sign-up is a row of its own, so that a stranger's cannot change a confirmed one.
CREATE TABLE subscribers (
    id {id},
    page_id BIGINT NOT NULL REFERENCES pages ON DELETE CASCADE,
    kind TEXT NOT NULL,
    address_digest {bytes} NOT NULL,
    token_digest {bytes} NOT NULL UNIQUE,
    sealed {bytes} NOT NULL, -- the address, the token of its links, and a webhook's secret
    component_ids TEXT NOT NULL, -- empty for the whole page
    created_at BIGINT NOT NULL,
    confirmed_at BIGINT
);
CREATE INDEX subscribers_by_page ON subscribers (page_id, id);
CREATE INDEX subscribers_by_address ON subscribers (page_id, address_digest);
CREATE INDEX unconfirmed_subscribers ON subscribers (page_id) WHERE confirmed_at IS NULL;

-- Incidents of which subscribers last heard that they were open.
CREATE TABLE announced_incidents (
    incident_id BIGINT PRIMARY KEY REFERENCES incidents ON DELETE CASCADE
);
