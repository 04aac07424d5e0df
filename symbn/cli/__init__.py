"""Arguments, output and exit status. No logic lives here."""
