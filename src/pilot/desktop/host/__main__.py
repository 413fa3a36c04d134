import asyncio
import gc

# Importing, and reading a tree, make objects far faster than the default expects, and little of it is garbage.
gc.set_threshold(20_000)

from pilot.core.allocator import map_large_blocks  # noqa: E402
from pilot.desktop.host.server import main  # noqa: E402

map_large_blocks()
asyncio.run(main())
