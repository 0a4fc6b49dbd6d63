UPDATE stored.scores s SET corrected_by = $entry
FROM stored.scores correction
WHERE correction.entry = $entry AND s.entry <> $entry AND s.corrected_by IS NULL
    AND (s.item, s.rater, s.category, s.pass, s.version) = (
        correction.item, correction.rater, correction.category, correction.pass, correction.version
    )
