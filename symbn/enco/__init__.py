"""ENCO's three convergence conditions, for any network."""
