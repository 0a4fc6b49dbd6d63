UPDATE stored.scores s SET corrected_by = $entry
FROM stored.scores fresh
WHERE fresh.entry = $entry AND s.entry <> $entry AND s.corrected_by IS NULL
    AND (s.item, s.rater, s.category, s.pass, s.version)
        = (fresh.item, fresh.rater, fresh.category, fresh.pass, fresh.version)
