"""A question's whole path: log readers, routing, retrieval, the gate, answers and metrics."""
