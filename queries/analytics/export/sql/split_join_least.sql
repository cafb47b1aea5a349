INSERT INTO parents SELECT high, min(low) FROM ties GROUP BY high
