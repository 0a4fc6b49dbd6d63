-- Format 1. A later format adds the next numbered file; a released file never changes.
CREATE SCHEMA stored;
CREATE SCHEMA results;

CREATE TABLE stored.format AS SELECT 1 AS version;

CREATE TABLE stored.log (
    entry INTEGER, logged_at TIMESTAMP, kind VARCHAR, digest VARCHAR, line VARCHAR
);

-- Text is stored once, and scores refer to it by number. Numbers count from 0 within a kind.
CREATE TABLE stored.names (kind VARCHAR, id INTEGER, name VARCHAR);

-- Keys are kept unique by intake: a primary key would cost ten times the load.
CREATE TABLE stored.scores (
    item INTEGER NOT NULL,
    rater INTEGER NOT NULL,
    category INTEGER NOT NULL,
    pass SMALLINT NOT NULL,
    version SMALLINT NOT NULL,
    score DOUBLE,
    code INTEGER,
    scored_at TIMESTAMP,
    note INTEGER,
    role INTEGER,
    noprefill BOOLEAN,
    link INTEGER,
    file INTEGER,
    "row" INTEGER,
    entry INTEGER NOT NULL,
    corrected_by INTEGER
);

CREATE TABLE stored.files (
    entry INTEGER, file VARCHAR, sha256 VARCHAR,
    "read" BIGINT, accepted BIGINT, duplicate BIGINT, rejected BIGINT, notes VARCHAR[]
);

CREATE TABLE stored.rejects (
    entry INTEGER, file VARCHAR, "row" INTEGER, "column" VARCHAR, value VARCHAR,
    problem VARCHAR, remedy VARCHAR,
    item VARCHAR, rater VARCHAR, category VARCHAR, pass INTEGER, version INTEGER,
    cleared_by INTEGER
);

CREATE TABLE stored.runs (
    run INTEGER, step VARCHAR, flow_run VARCHAR, started_at TIMESTAMP, finished_at TIMESTAMP,
    first_entry INTEGER, last_entry INTEGER, software VARCHAR
);

-- The tables below mirror the manifest, the log and the latest analysis.
CREATE TABLE stored.study (name VARCHAR, design VARCHAR, digest VARCHAR, machines VARCHAR[]);
CREATE TABLE stored.items (item VARCHAR, split VARCHAR, dropped BOOLEAN, sealed BOOLEAN);
CREATE TABLE stored.levels (category VARCHAR, score DOUBLE, label VARCHAR);
CREATE TABLE stored.hidden (version SMALLINT, item VARCHAR);
CREATE TABLE stored.analyzed (stamp VARCHAR);
CREATE TABLE stored.agreement (
    category VARCHAR, n BIGINT, exact DOUBLE, adjacent DOUBLE, mean_abs_diff DOUBLE,
    kappa DOUBLE, kappa_low DOUBLE, kappa_high DOUBLE,
    weighted_kappa DOUBLE, weighted_kappa_low DOUBLE, weighted_kappa_high DOUBLE,
    alpha DOUBLE, alpha_low DOUBLE, alpha_high DOUBLE,
    icc DOUBLE, icc_low DOUBLE, icc_high DOUBLE,
    headline VARCHAR, target DOUBLE, band VARCHAR,
    flagged BOOLEAN, certain BOOLEAN, quarantined BOOLEAN, interim BOOLEAN, digest VARCHAR
);
