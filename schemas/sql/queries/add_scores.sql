-- In `incoming`, -1 stands for no text.
INSERT INTO stored.scores
SELECT item, rater, category, pass, version, score, nullif(code, -1), scored_at, nullif(note, -1),
    nullif(role, -1), noprefill, nullif(link, -1), nullif(file, -1), "row", $entry, NULL
FROM incoming
