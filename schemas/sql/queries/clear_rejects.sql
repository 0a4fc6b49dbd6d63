-- A reject is settled once the score that it stood for has been accepted from somewhere else.
UPDATE stored.rejects x SET cleared_by = $entry
FROM (
    SELECT i.name AS item, r.name AS rater, c.name AS category, pass, version
    FROM stored.scores s
    JOIN stored.names i ON i.kind = 'item' AND i.id = s.item
    JOIN stored.names r ON r.kind = 'rater' AND r.id = s.rater
    JOIN stored.names c ON c.kind = 'category' AND c.id = s.category
    WHERE s.entry = $entry
) s
WHERE x.cleared_by IS NULL AND x.item = s.item AND x.pass = s.pass
    AND coalesce(x.rater, s.rater) = s.rater
    AND coalesce(x.category, s.category) = s.category
    AND coalesce(x.version, s.version) = s.version
