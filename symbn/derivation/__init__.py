"""A small kernel of rules with replay, and the strategies that search with it."""
