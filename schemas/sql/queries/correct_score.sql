-- Adds the correction, if the score that stands for the key is still the one that was corrected.
-- The earlier row stays in the table, and no longer counts.
INSERT INTO stored.scores
SELECT * REPLACE (
    $score AS score, $code AS code, NULL AS link, $file AS file, 0 AS "row", $entry AS entry,
    NULL AS position
)
FROM stored.scores
WHERE item = $item AND rater = $rater AND category = $category AND pass = $pass
    AND version = $version AND corrected_by IS NULL AND score IS NOT DISTINCT FROM $was
