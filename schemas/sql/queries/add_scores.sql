-- In `incoming`, -1 stands for no text.
INSERT INTO stored.scores BY NAME
SELECT * EXCLUDE (place, rule) REPLACE (
    nullif(code, -1) AS code, nullif(note, -1) AS note, nullif(role, -1) AS role,
    nullif(link, -1) AS link, nullif(file, -1) AS file
)
FROM incoming
