"""Compiled code that reads compact matrices as they lie."""
