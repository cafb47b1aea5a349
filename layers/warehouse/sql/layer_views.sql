-- A layer in every snapshot, and in each repository's current one.
CREATE OR REPLACE VIEW history.{layer} AS
SELECT s.repo, s.snapshot_id, stored.* EXCLUDE (ordinal, part_id)
FROM internal.{layer} AS stored
JOIN internal.snapshot_parts AS p ON p.part_id = stored.part_id AND p.layer = '{layer}'
JOIN (SELECT DISTINCT snapshot_id, repo FROM internal.snapshots) AS s USING (snapshot_id);

CREATE OR REPLACE VIEW main.{layer} AS
SELECT r.repo, stored.* EXCLUDE (ordinal, part_id)
FROM internal.{layer} AS stored
JOIN internal.snapshot_parts AS p ON p.part_id = stored.part_id AND p.layer = '{layer}'
JOIN internal.repositories AS r ON r.head_id = p.snapshot_id;
