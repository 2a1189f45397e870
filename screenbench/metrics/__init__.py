"""What is measured of each fit."""
