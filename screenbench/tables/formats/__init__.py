"""Formats that declare themselves, each read by its specification."""
