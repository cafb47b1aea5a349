-- One row for each log row or chat turn that holds no question, such as a bot's reply.
SELECT run, source, line, reason, raw FROM internal.unused_rows WHERE kind = 'skip'
