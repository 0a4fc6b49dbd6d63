-- Format 2. Scores point at the kept rows that they came from, so they are loaded again from those.
DELETE FROM stored.names;
DELETE FROM stored.files;
DELETE FROM stored.log;
DELETE FROM stored.analyzed;
DROP TABLE stored.scores;
DROP TABLE stored.rejects;

-- A score is the row at `position` of the reading that the log's `entry` pins, or a correction
-- that `entry` made. A correction with neither a score nor a code is a removal.
-- Keys are kept unique by settle.sql: a primary key would cost ten times the load.
CREATE TABLE stored.scores (
    item INTEGER NOT NULL,
    rater INTEGER NOT NULL,
    category INTEGER NOT NULL,
    pass SMALLINT NOT NULL,
    version SMALLINT NOT NULL,
    score DOUBLE,
    code INTEGER,
    scored_at TIMESTAMP,
    date_only BOOLEAN,
    note INTEGER,
    role INTEGER,
    noprefill BOOLEAN,
    link INTEGER,
    file INTEGER,
    "row" INTEGER,
    entry INTEGER NOT NULL,
    position INTEGER,
    corrected_by INTEGER
);

-- `cause` is unreadable, conflict or refused. `blind_remedy` names no score.
CREATE TABLE stored.rejects (
    entry INTEGER, file VARCHAR, "row" INTEGER, "column" VARCHAR, value VARCHAR,
    problem VARCHAR, remedy VARCHAR, blind_remedy VARCHAR, cause VARCHAR,
    item VARCHAR, rater VARCHAR, category VARCHAR, pass INTEGER, version INTEGER,
    cleared_by INTEGER
);

-- The scores that the analysis compares, each with the others of its unit. Where there are two
-- sides, `place` 0 is the first. A row for each pair would grow with the square of a panel's size.
DROP VIEW IF EXISTS stored.compared;
DROP VIEW IF EXISTS stored.by_people;
CREATE TABLE stored.compared_scores (
    unit INTEGER, place INTEGER, item INTEGER, rater INTEGER, category INTEGER,
    pass SMALLINT, version SMALLINT, score DOUBLE
);
CREATE TABLE stored.paired (stamp VARCHAR);
