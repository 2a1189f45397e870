"""What a run keeps, and results.sqlite, which keeps it."""
