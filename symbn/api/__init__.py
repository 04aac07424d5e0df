"""The public face: the only place that joins text, work and display."""
