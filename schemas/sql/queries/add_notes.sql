-- A later export may add a note to a score, or reword it.
UPDATE stored.scores s SET note = later.note
FROM (
    SELECT item, rater, category, pass, version, arg_max(note, place) AS note
    FROM incoming SEMI JOIN (FROM settled WHERE outcome IN ('duplicate', 'conflict')) USING (place)
    WHERE note >= 0
    GROUP BY ALL
) later
WHERE (s.item, s.rater, s.category, s.pass, s.version)
    = (later.item, later.rater, later.category, later.pass, later.version);
