CREATE TABLE pages (
    id {id},
    slug TEXT NOT NULL UNIQUE,
    custom_domain TEXT UNIQUE,
    settings TEXT NOT NULL,
    password {bytes}, -- sealed
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL
);

CREATE TABLE sections (
    id {id},
    page_id BIGINT NOT NULL REFERENCES pages ON DELETE CASCADE,
    name TEXT NOT NULL,
    position BIGINT NOT NULL,
    UNIQUE (page_id, name)
);

CREATE TABLE components (
    id {id},
    page_id BIGINT NOT NULL REFERENCES pages ON DELETE CASCADE,
    section_id BIGINT NOT NULL REFERENCES sections ON DELETE CASCADE,
    monitor_id BIGINT REFERENCES monitors ON DELETE CASCADE,
    name TEXT, -- the monitor's when null
    description TEXT NOT NULL,
    position BIGINT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX components_by_page ON components (page_id, position);
CREATE INDEX components_by_section ON components (section_id);
CREATE INDEX components_by_monitor ON components (monitor_id);

CREATE TABLE incidents (
    id {id},
    page_id BIGINT NOT NULL REFERENCES pages ON DELETE CASCADE,
    title TEXT NOT NULL,
    body TEXT NOT NULL, -- the opening message
    body_is_automatic BIGINT NOT NULL,
    postmortem TEXT,
    severity TEXT NOT NULL,
    pinned BIGINT NOT NULL,
    automatic BIGINT NOT NULL, -- the responder's, until a person writes into it
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    resolved_at BIGINT
);
CREATE INDEX incidents_by_page ON incidents (page_id, id);
CREATE INDEX open_incidents ON incidents (page_id) WHERE resolved_at IS NULL;

CREATE TABLE incident_components (
    incident_id BIGINT NOT NULL REFERENCES incidents ON DELETE CASCADE,
    component_id BIGINT NOT NULL REFERENCES components ON DELETE CASCADE,
    impact TEXT, -- null when none is stated
    worst_impact TEXT,
    PRIMARY KEY (incident_id, component_id)
);
CREATE INDEX component_incidents ON incident_components (component_id);

CREATE TABLE incident_updates (
    id {id},
    incident_id BIGINT NOT NULL REFERENCES incidents ON DELETE CASCADE,
    stage TEXT NOT NULL,
    body TEXT NOT NULL,
    automatic BIGINT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX updates_by_incident ON incident_updates (incident_id, id);
