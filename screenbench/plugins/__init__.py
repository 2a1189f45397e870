"""Loading plugins and finding their components. The names here are for a plugin that runs another program."""

from screenbench._base.sources import trace
from screenbench._base.usage import is_recording, note_file, note_software, signature

__all__ = ["is_recording", "note_file", "note_software", "signature", "trace"]
