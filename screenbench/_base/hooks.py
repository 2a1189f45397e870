"""pluggy's markers."""

import pluggy

hookspec = pluggy.HookspecMarker("screenbench")
hookimpl = pluggy.HookimplMarker("screenbench")
