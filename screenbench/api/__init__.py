"""What `screenbench.screen`, `run` and `load` do."""
