-- Settles each row of `incoming` against the stored scores and the rows before it.
-- A key (item, rater, category, pass, version) belongs to the first score that was given for it.
-- `rule` is the first rule that would refuse the row as a new score, and a row with neither a score
-- nor a code is a skip. In `incoming`, -1 stands for none.

CREATE OR REPLACE TEMP VIEW arriving AS
SELECT place, entry, position, item, rater, category, pass, version, score, file, "row",
    nullif(code, -1) AS code, nullif(rule, -1) AS rule, score IS NULL AND incoming.code = -1 AS skip
FROM incoming;

CREATE OR REPLACE TEMP TABLE shared_keys AS
SELECT * FROM (
    SELECT item, rater, category, pass, version FROM arriving
    UNION ALL
    SELECT item, rater, category, pass, version FROM stored.scores
    WHERE item IN (SELECT item FROM arriving)
)
GROUP BY ALL HAVING count(*) > 1;

-- The rows that do not become scores, and why.
CREATE OR REPLACE TEMP TABLE settled AS
WITH contested AS MATERIALIZED (
    FROM arriving SEMI JOIN shared_keys USING (item, rater, category, pass, version)
),
stored_scores AS MATERIALIZED (
    FROM stored.scores SEMI JOIN shared_keys USING (item, rater, category, pass, version)
),
firsts AS MATERIALIZED (
    FROM (FROM stored_scores UNION ALL BY NAME FROM contested WHERE rule IS NULL AND NOT skip)
    QUALIFY row_number() OVER (
        PARTITION BY item, rater, category, pass, version ORDER BY entry, position
    ) = 1
),
-- To repeat either a corrected score or its correction is to be a duplicate.
known AS (
    SELECT item, rater, category, pass, version, score, code FROM firsts
    UNION
    SELECT item, rater, category, pass, version, score, code FROM stored_scores
),
repeats AS MATERIALIZED (
    SELECT c.place, c.entry, if(k.item IS NULL, 'conflict', 'duplicate') AS outcome,
        f.entry AS first_entry, f.file AS first_file, f."row" AS first_row
    FROM contested c
    JOIN firsts f USING (item, rater, category, pass, version)
    LEFT JOIN known k ON k.item = c.item AND k.rater = c.rater AND k.category = c.category
        AND k.pass = c.pass AND k.version = c.version
        AND k.score IS NOT DISTINCT FROM c.score AND k.code IS NOT DISTINCT FROM c.code
    WHERE (f.entry, f.position) < (c.entry, c.position)
)
FROM repeats
UNION ALL BY NAME
SELECT place, entry, if(skip, 'skipped', 'refused') AS outcome, rule
FROM arriving ANTI JOIN repeats USING (place)
WHERE skip OR rule IS NOT NULL;

DROP VIEW arriving;
