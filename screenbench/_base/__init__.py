"""What every other folder needs, and none of it particular to screening."""
