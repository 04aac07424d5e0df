"""Models from files and from Python data, and back."""
