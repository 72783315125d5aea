"""A file's lines as records: with layers, counts, facts, and the spare columns worth keeping."""
