-- Groups go to the test side in the order of a hash, until it has its share. One that is larger
-- than the whole share, as when "thanks" ties many conversations together, stays in train.
INSERT INTO test_rows
WITH grouped AS (
    SELECT position, coalesce(parent, question) AS root FROM turns LEFT JOIN parents ON node = question
),
wanted AS (
    SELECT greatest(1, $share * count(*)) AS test_size FROM turns
),
taken AS (
    SELECT root
    FROM (SELECT root, count(*) AS size FROM grouped GROUP BY root), wanted
    WHERE size <= test_size
    -- Hashed again: a root is its group's least node, so large groups would come first.
    QUALIFY sum(size) OVER (ORDER BY md5_number_lower(root::VARCHAR), root) - size / 2 <= test_size
)
SELECT position FROM grouped SEMI JOIN taken USING (root)
