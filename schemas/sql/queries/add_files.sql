-- What became of each file in `incoming`. Its scores and rejects are stored already.
INSERT INTO stored.files BY NAME
SELECT incoming.*, coalesce(s.n, 0) AS accepted, coalesce(r.n, 0) AS rejected,
    accepted + duplicate + rejected AS "read"
FROM incoming
LEFT JOIN (
    SELECT entry, count(*) AS n FROM stored.scores WHERE entry >= $since GROUP BY entry
) s USING (entry)
LEFT JOIN (
    SELECT entry, count(*) AS n FROM stored.rejects WHERE entry >= $since GROUP BY entry
) r USING (entry)
