DELETE FROM stored.scores;
DELETE FROM stored.names;
DELETE FROM stored.files;
DELETE FROM stored.rejects;
DELETE FROM stored.log;
DELETE FROM stored.compared_scores;
DELETE FROM stored.paired;
