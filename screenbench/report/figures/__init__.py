"""Figures, each drawn once and saved as PDF, as PNG and as SVG for the page."""
