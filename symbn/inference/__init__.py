"""Plan an elimination, run it, and evaluate any term or condition."""
