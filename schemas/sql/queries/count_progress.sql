-- Counts the required scores that are in, and lists the first gaps. The study's design supplies an
-- aggregate for each score that an item needs in a category, which is true if that score is in.
WITH cells AS (
    SELECT item, list_sum([{present}]) AS have FROM incoming
    WHERE item >= 0 AND category >= 0 GROUP BY item, category
),
items AS MATERIALIZED (SELECT item, sum(have::INTEGER) AS have FROM cells GROUP BY item),
done AS (FROM items WHERE have = $categories * $required),
unfinished AS MATERIALIZED (
    FROM range($items) every(item) ANTI JOIN done USING (item) ORDER BY item LIMIT $max_gaps
),
-- Aggregating these few again is quicker than keeping the lists of millions.
begun AS (
    SELECT item, category, [{present}] AS present
    FROM incoming SEMI JOIN unfinished USING (item) GROUP BY item, category
),
gaps AS (
    SELECT item, category, coalesce(present, []) AS present
    FROM unfinished CROSS JOIN range($categories) every(category)
    LEFT JOIN begun USING (item, category)
    WHERE coalesce(list_sum(present), 0) < $required
    ORDER BY item, category LIMIT $max_gaps
)
SELECT
    (SELECT coalesce(sum(have), 0) FROM items),
    (SELECT count(*) FROM done),
    (SELECT list((item, category, present) ORDER BY item, category) FROM gaps);
