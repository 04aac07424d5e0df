"""Networks as plain frozen data, and how they are built and changed."""
