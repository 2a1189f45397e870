"""The family seam: all that depends on the kind of response."""
