"""Plain tables, which do not say where their header, IDs and data are. All guessing is here."""
