-- `ordinal` keeps the order of a part's rows, so a search index rebuilt from here is the same.
CREATE TABLE internal.{layer} ({columns}, ordinal INTEGER, part_id UBIGINT)
