-- The newest row is the correction.
UPDATE stored.scores s SET corrected_by = fresh.entry
FROM stored.scores fresh
WHERE fresh.entry = (SELECT max(entry) FROM stored.scores)
    AND s.entry < fresh.entry AND s.corrected_by IS NULL
    AND (s.item, s.rater, s.category, s.pass, s.version)
        = (fresh.item, fresh.rater, fresh.category, fresh.pass, fresh.version);

-- A correction goes with the score that it corrected, if that score's file was withdrawn.
DELETE FROM stored.scores
WHERE entry = (SELECT max(entry) FROM stored.scores)
    AND NOT EXISTS (FROM stored.scores WHERE corrected_by = (SELECT max(entry) FROM stored.scores))
