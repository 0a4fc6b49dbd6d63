-- Clears the rejects that the entries from $since on have dealt with.
-- `incoming` counts, for each of these entries, the scores of each earlier one that it repeats.
UPDATE stored.rejects SET cleared_by = clearing.entry
FROM (
    SELECT reject, min(entry) AS entry FROM (
        -- The file was read again, and has rejects of its own now.
        SELECT x.rowid AS reject, f.entry
        FROM stored.rejects x JOIN stored.files f ON f.file = x.file AND f.entry > x.entry
        WHERE f.entry >= $since
        UNION ALL
        -- A mended copy came under another name: it repeats every score that the file held.
        SELECT x.rowid, incoming.entry
        FROM incoming
        JOIN stored.files later USING (entry)
        JOIN stored.files f ON f.entry = incoming.first_entry AND f.accepted <= incoming.repeats
            AND f.accepted + f.duplicate <= later.duplicate
        JOIN stored.rejects x ON x.entry = f.entry AND x.entry < incoming.entry
        UNION ALL
        -- The score that the reject stood for was accepted from elsewhere, or corrected.
        SELECT x.rowid, s.entry
        FROM stored.scores s
        JOIN stored.names i ON i.kind = 'item' AND i.id = s.item
        JOIN stored.rejects x ON x.item = i.name AND x.pass = s.pass AND x.entry < s.entry
        JOIN stored.names r ON r.kind = 'rater' AND r.id = s.rater
        JOIN stored.names c ON c.kind = 'category' AND c.id = s.category
        WHERE s.entry >= $since AND coalesce(x.rater, r.name) = r.name
            AND coalesce(x.category, c.name) = c.name AND coalesce(x.version, s.version) = s.version
    )
    GROUP BY reject
) clearing
WHERE stored.rejects.rowid = clearing.reject AND cleared_by IS NULL
