-- The storage tables, except the layers', which are made from their row types (layer_table.sql).
-- Nothing has a key or an index: they make bulk loads five times slower and the file four times
-- larger, and the publisher is the only writer.
CREATE SCHEMA internal;
CREATE SCHEMA history;

CREATE TABLE internal.meta (key VARCHAR, value VARCHAR);

CREATE TABLE internal.repositories (repo VARCHAR, source VARCHAR, head_id VARCHAR);

-- A snapshot's id comes from its content, so returning to an earlier state repeats an id.
CREATE TABLE internal.snapshots (
    snapshot_id VARCHAR,
    repo VARCHAR,
    ref VARCHAR,
    commit VARCHAR,
    committed_at TIMESTAMP,
    indexed_at TIMESTAMP,
    current_from TIMESTAMP,
    extractor_version VARCHAR,
    files INTEGER,
    parsed_files INTEGER
);

-- A part is one file's rows in one layer, named by their content. Snapshots share parts.
CREATE TABLE internal.snapshot_parts (snapshot_id VARCHAR, layer VARCHAR, part_id UBIGINT);

CREATE TABLE internal.runs (
    run VARCHAR,
    started_at TIMESTAMP,
    finished_at TIMESTAMP,
    status VARCHAR,
    engine VARCHAR,
    log VARCHAR,
    schedule VARCHAR,
    route_only BOOLEAN,
    router_version VARCHAR,
    settings JSON,
    agents JSON,
    questions BIGINT,
    distinct_questions BIGINT,
    rejected BIGINT,
    skipped BIGINT,
    timings JSON
);

CREATE TABLE internal.log_rows (
    run VARCHAR,
    row_key VARCHAR,
    position BIGINT,
    query_id VARCHAR,
    repo VARCHAR,
    snapshot_id VARCHAR,
    asked_at TIMESTAMP,
    conversation_id VARCHAR,
    "user" VARCHAR,
    expected_sub_intent VARCHAR,
    expected_role VARCHAR,
    expected_paths VARCHAR[],
    extra JSON,
    outcome_id UBIGINT
);

-- Outcomes, evidence lists and texts are named by their content, and shared by rows and runs.
CREATE TABLE internal.outcomes (
    outcome_id UBIGINT,
    query VARCHAR,
    current_file VARCHAR,
    language VARCHAR,
    domain VARCHAR,
    intent VARCHAR,
    sub_intent VARCHAR,
    confidence DOUBLE,
    keyword_hints VARCHAR[],
    path_scope VARCHAR[],
    layers VARCHAR[],
    conversation_mode VARCHAR,
    role VARCHAR,
    selected_agent VARCHAR,
    priority_score DOUBLE,
    verdict VARCHAR,
    failure_reasons VARCHAR[],
    missing VARCHAR[],
    support DOUBLE,
    answer_source VARCHAR,
    evidence_id UBIGINT,
    answer_id UBIGINT,
    diagnostics_id UBIGINT,
    assignment_id UBIGINT,
    analysis_id UBIGINT,
    reply_id UBIGINT
);

CREATE TABLE internal.evidence_lists (
    evidence_id UBIGINT,
    rank INTEGER,
    layer VARCHAR,
    part VARCHAR,
    path VARCHAR,
    start_line INTEGER,
    end_line INTEGER,
    symbol_id VARCHAR,
    title VARCHAR,
    score DOUBLE,
    ranked_by VARCHAR,
    text_id UBIGINT
);

-- Left to choose, DuckDB takes twice the time and room. A file without this reads the same.
CREATE TABLE internal.texts (text_id UBIGINT, text VARCHAR USING COMPRESSION zstd);

CREATE TABLE internal.unused_rows (
    run VARCHAR,
    kind VARCHAR,  -- reject or skip
    source VARCHAR,
    line BIGINT,
    reason VARCHAR,
    raw VARCHAR
);

-- What each schedule has replayed. It outlives pruned runs, whose rows must not count as new.
CREATE TABLE internal.replayed_keys (schedule VARCHAR, row_key VARCHAR);
