"""The terms, the one grammar that reads them, and the plain text that it reads back."""
