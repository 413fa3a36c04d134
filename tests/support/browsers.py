"""Debian's Chromium through Playwright, and a line to the server that a test can cut."""

import asyncio
import shutil
from contextlib import asynccontextmanager, closing, suppress

from playwright.async_api import async_playwright

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@asynccontextmanager
async def browser_page(**options):
    """Its `faults` are script errors, breaches of the page's policy, dialogs and requests to other hosts."""
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = await browser.new_page(**{"viewport": {"width": 1440, "height": 900}} | options)
        page.set_default_timeout(90_000)
        page.faults = faults = []
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("dialog", lambda dialog: faults.append(dialog.message))
        page.on("console", lambda it: "Content Security Policy" in it.text and faults.append(it.text))
        page.on(
            "request", lambda it: it.url.startswith("http") and "//127.0.0.1:" not in it.url and faults.append(it.url)
        )
        yield page
        await browser.close()


class Line:
    def __init__(self, port):
        self.is_cut, self._port, self._writers = False, port, set()

    @classmethod
    @asynccontextmanager
    async def to(cls, port):
        line = cls(port)
        with closing(await asyncio.start_server(line._carry, "127.0.0.1", 0)) as listener:
            line.url = f"http://127.0.0.1:{listener.sockets[0].getsockname()[1]}"
            yield line
            line.cut()

    def cut(self):
        self.is_cut = True
        while self._writers:
            self._writers.pop().transport.abort()

    async def _carry(self, reader, writer):
        async def copy(source, sink):
            self._writers.add(sink)
            with closing(sink), suppress(OSError):
                while not self.is_cut and (data := await source.read(1 << 16)):
                    sink.write(data)
                    await sink.drain()

        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self._port)
        await asyncio.gather(copy(reader, far_writer), copy(far_reader, writer))
