"""Order Desk's web server. Its sandbox is offline, so it has a loopback, and this port, to itself."""

from __future__ import annotations

import json
import pkgutil
import time
from dataclasses import asdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from pilot.bench.apps.folder import ShopFolder
from pilot.bench.apps.shop import POLL_MS, Shop

PORT = 8642
URL = f"http://127.0.0.1:{PORT}/"


class Desk:
    def __init__(self, folder: ShopFolder):
        self._folder = folder
        self._shop = Shop(folder)

    def handle(self, event: str, arguments: list[Any]) -> Any:
        shop = self._shop
        if event == "outdated":
            while self._folder.setup().serial == arguments[0]:
                time.sleep(POLL_MS / 1000)
            return None
        if event == "drawn":
            shop.drawn()
            return None
        page, value = shop.page, None
        if event in ("press", "click"):
            time.sleep(shop.setup.delay)
        if event == "load" and shop.outdated:
            shop = self._shop = Shop(self._folder)
        elif event == "press":
            shop.press(*arguments)
        elif event == "answer":
            shop.answer(*arguments)
        elif event == "leave":
            value = shop.leave(*arguments)
        return {
            "page": asdict(shop.page) if event == "load" or shop.page is not page else None,
            "dialog": shop.dialog and asdict(shop.dialog),
            "look": asdict(shop.look),
            "serial": shop.setup.serial,
            "sluggish": shop.setup.sluggish,
            "value": value,
        }


def main(folder: str) -> None:
    desk = Desk(ShopFolder(Path(folder)))

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self._send("text/html", pkgutil.get_data("pilot.bench.apps", "web.html") or b"")

        def do_POST(self) -> None:
            arguments = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            self._send("application/json", json.dumps(desk.handle(self.path[1:], arguments)).encode())

        def _send(self, kind: str, body: bytes) -> None:
            self.send_response_only(200)
            self.send_header("Content-Type", f"{kind}; charset=utf-8")
            self.end_headers()
            self.wfile.write(body)

    ThreadingHTTPServer(("127.0.0.1", PORT), Handler).serve_forever()
