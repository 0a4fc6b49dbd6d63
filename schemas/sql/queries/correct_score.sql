-- Adds a correction of the row that stands for a key. That row stays in the table.
INSERT INTO stored.scores
SELECT * REPLACE (
    $score AS score, $code AS code, NULL AS link, $file AS file, 0 AS "row", $entry AS entry,
    NULL AS position
)
FROM stored.scores
WHERE item = $item AND rater = $rater AND category = $category AND pass = $pass
    AND version = $version AND corrected_by IS NULL
