"""One small network per seed, playing and learning in compiled code. docs/policies.md has a map."""
