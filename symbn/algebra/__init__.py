"""Exact numbers and rational functions. Nothing here knows about probability."""
