"""This copy of screenbench."""

import pathlib

VERSION = "0.2.0"
HOME = pathlib.Path(__file__).parent.parent
