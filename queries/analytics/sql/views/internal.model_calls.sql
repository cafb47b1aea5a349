-- One row for each result and request to a model, be it for an answer or for a search.
FROM model_requests UNION ALL BY NAME FROM model_searches
