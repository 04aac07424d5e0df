"""Text, LaTeX, Markdown and JSON, as functions of plain data."""
