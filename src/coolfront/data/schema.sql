-- Quantities are JSON objects of name: [value, unit]. No trial or observation is ever deleted.

-- A design that coolfront proposed or the user asked to try, with what was forecast for it.
-- Those of guides and of the finer mesh have negative ids, so the reference's runs are 1, 2, 3.
CREATE TABLE trials (
    id        INTEGER PRIMARY KEY,
    role      TEXT NOT NULL,
    why       TEXT NOT NULL,
    variables TEXT NOT NULL,  -- quantities
    forecast  TEXT NOT NULL,  -- name: [[value, low, high], unit]; empty before there is a model
    chance    REAL,
    gain      REAL,
    purpose   TEXT NOT NULL CHECK (purpose IN ('run', 'row', 'corner')),
    basis     TEXT,           -- for a suggestion to run by hand: a digest of all that led to it
    created   TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ'))
);

-- One attempt by one source to solve a trial at one scenario.
CREATE TABLE observations (
    id          INTEGER PRIMARY KEY,
    trial       INTEGER NOT NULL REFERENCES trials,
    source      TEXT NOT NULL,
    condition   TEXT NOT NULL,
    corner      TEXT NOT NULL,  -- name: -1 or 1 for each tolerance moved, or 0 from format 1
    status      TEXT NOT NULL CHECK (status IN ('pending', 'done', 'failed', 'interrupted')),
    cause       TEXT,           -- design or setup; of an attempt that used up a retry, its fault
    failure     TEXT,
    fingerprint TEXT NOT NULL,  -- the source's version
    setup       TEXT NOT NULL,  -- a digest of its code and the constants
    inputs      TEXT NOT NULL,  -- quantities: variables, constants and the model's defaults
    outputs     TEXT NOT NULL DEFAULT '{}',  -- quantities
    settled     TEXT NOT NULL DEFAULT '{}',  -- output: whether its monitor had settled
    files       TEXT NOT NULL DEFAULT '[]',
    folder      TEXT,           -- relative to the store; set when the solve is dispatched
    job_id      TEXT,           -- of a batch system
    started     TEXT,
    finished    TEXT
);

-- The word that an observation still holds after a change.
CREATE TABLE vouches (
    id          INTEGER PRIMARY KEY,
    observation INTEGER NOT NULL REFERENCES observations,
    kind        TEXT NOT NULL,
    name        TEXT NOT NULL,
    value       TEXT NOT NULL,  -- JSON
    fingerprint TEXT NOT NULL,
    latest      INTEGER NOT NULL,  -- the last observation at that time
    UNIQUE (observation, kind, name, value, fingerprint, latest) ON CONFLICT REPLACE
);

-- In one row: how the solver left the files that it both reads and writes, and whose they are now.
CREATE TABLE handover (
    id             INTEGER PRIMARY KEY ON CONFLICT REPLACE CHECK (id = 1),
    digests        TEXT NOT NULL,
    is_with_solver INTEGER NOT NULL
);

-- A data frame that was added from Python: its header and rows, as JSON lists of text.
CREATE TABLE frames (
    id    INTEGER PRIMARY KEY,
    cells TEXT NOT NULL
);

-- Digests of the files that coolfront wrote and that a user might edit.
CREATE TABLE written (
    digest TEXT PRIMARY KEY
);
