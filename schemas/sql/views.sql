-- The documented views. They hold no data, so they are made afresh and never migrated.
CREATE OR REPLACE VIEW items AS SELECT * FROM stored.items;

CREATE OR REPLACE VIEW stored.counted AS
SELECT * FROM stored.scores
WHERE corrected_by IS NULL AND (score IS NOT NULL OR code IS NOT NULL) AND item NOT IN (
    SELECT n.id FROM stored.names n JOIN stored.items i ON n.name = i.item
    WHERE n.kind = 'item' AND i.dropped
);

CREATE OR REPLACE VIEW ratings AS
SELECT
    i.name AS item, r.name AS rater, c.name AS category, s.pass, s.version, s.score,
    l.label, k.name AS code, s.scored_at, s.date_only, n.name AS note, o.name AS role,
    list_contains(study.machines, r.name) AS machine, f.name AS file, s."row"
FROM stored.counted s
CROSS JOIN stored.study
JOIN stored.names i ON i.kind = 'item' AND i.id = s.item
JOIN stored.names r ON r.kind = 'rater' AND r.id = s.rater
JOIN stored.names c ON c.kind = 'category' AND c.id = s.category
LEFT JOIN stored.names f ON f.kind = 'file' AND f.id = s.file
LEFT JOIN stored.names k ON k.kind = 'code' AND k.id = s.code
LEFT JOIN stored.names n ON n.kind = 'note' AND n.id = s.note
LEFT JOIN stored.names o ON o.kind = 'role' AND o.id = s.role
LEFT JOIN stored.levels l ON l.category = c.name AND l.score = s.score;

-- The analysis decides which scores are compared. This view only joins and names them.
CREATE OR REPLACE VIEW pairs AS
SELECT
    i.name AS item, c.name AS category, a.version,
    ra.name AS rater_a, a.pass AS pass_a, a.score AS score_a,
    rb.name AS rater_b, b.pass AS pass_b, b.score AS score_b, abs(b.score - a.score) AS gap
FROM stored.compared_scores a
JOIN stored.compared_scores b ON a.unit = b.unit AND a.place < b.place
JOIN stored.names i ON i.kind = 'item' AND i.id = a.item
JOIN stored.names c ON c.kind = 'category' AND c.id = a.category
JOIN stored.names ra ON ra.kind = 'rater' AND ra.id = a.rater
JOIN stored.names rb ON rb.kind = 'rater' AND rb.id = b.rater;

CREATE OR REPLACE VIEW disagreements AS
SELECT * FROM pairs p
WHERE gap > 0 AND NOT EXISTS (
    SELECT 1 FROM stored.hidden h WHERE h.item = p.item AND h.version = p.version
)
ORDER BY gap DESC, category, item;

CREATE OR REPLACE VIEW agreement AS SELECT * FROM stored.agreement;

CREATE OR REPLACE VIEW stored.open_rejects AS
SELECT * FROM stored.rejects r
WHERE cleared_by IS NULL
    AND NOT EXISTS (SELECT 1 FROM stored.items i WHERE i.dropped AND i.item = r.item);

CREATE OR REPLACE VIEW rejects AS
SELECT file, "row", "column", value, problem, remedy
FROM stored.open_rejects ORDER BY entry, "row", "column";

CREATE OR REPLACE VIEW files AS
SELECT f.file, l.logged_at AS read_at, f."read", f.accepted, f.duplicate, f.rejected,
    f.notes, f.sha256, entry
FROM stored.files f JOIN stored.log l USING (entry) ORDER BY entry;

CREATE OR REPLACE VIEW runs AS
SELECT r.run, r.step, r.flow_run, r.started_at, r.finished_at, count(f.entry) AS files,
    coalesce(sum(f.accepted), 0)::BIGINT AS accepted,
    coalesce(sum(f.duplicate), 0)::BIGINT AS duplicate,
    coalesce(sum(f.rejected), 0)::BIGINT AS rejected, r.software
FROM stored.runs r LEFT JOIN stored.files f ON f.entry BETWEEN r.first_entry AND r.last_entry
GROUP BY r.run, r.step, r.flow_run, r.started_at, r.finished_at, r.software ORDER BY r.run;

CREATE OR REPLACE VIEW log AS SELECT * FROM stored.log ORDER BY entry;
