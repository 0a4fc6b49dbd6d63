-- Every column of `incoming` is text.
INSERT INTO stored.rejects BY NAME
SELECT * REPLACE (
    try_cast("row" AS DOUBLE) AS "row", coalesce("column", '') AS "column",
    coalesce(value, '') AS value, coalesce(remedy, '') AS remedy,
    coalesce(blind_remedy, '') AS blind_remedy, coalesce(cause, 'unreadable') AS cause,
    nullif(item, '') AS item, nullif(rater, '') AS rater, nullif(category, '') AS category,
    try_cast(pass AS DOUBLE) AS pass, try_cast(version AS DOUBLE) AS version
)
FROM incoming
