import asyncio

from pilot.desktop.host.server import main

asyncio.run(main())
