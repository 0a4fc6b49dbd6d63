INSERT INTO stored.rejects
SELECT ?, file, try_cast("row" AS DOUBLE), coalesce("column", ''), coalesce(value, ''), problem,
    coalesce(remedy, ''), nullif(item, ''), nullif(rater, ''), nullif(category, ''),
    try_cast(pass AS INTEGER), try_cast(version AS INTEGER), NULL
FROM incoming
