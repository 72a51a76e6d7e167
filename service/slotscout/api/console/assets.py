"""Serves the console's static files with their security headers."""

import mimetypes
import re
from base64 import b64encode
from hashlib import sha256
from pathlib import Path

from fastapi import Request, Response
from starlette.staticfiles import StaticFiles

_DIRECTORY = Path(__file__).parent / "static"
_INDEX_FILE = "index.html"


class ConsoleAssets:
    """The files in `static/`. They contain no data of the project, so they need no session."""

    def __init__(self) -> None:
        # The Windows registry may map .js to text/plain, which browsers refuse to run as a module.
        mimetypes.add_type("text/javascript", ".js")
        self._files = StaticFiles(directory=_DIRECTORY)
        self._headers = {
            "Content-Security-Policy": f"default-src 'none'; script-src 'self' '{_hash_import_map()}'; "
            "style-src 'self'; img-src 'self'; connect-src 'self'; form-action 'none'; base-uri 'none'; "
            "frame-ancestors 'none'",
            "Cache-Control": "no-cache",
            "Referrer-Policy": "no-referrer",
            "X-Content-Type-Options": "nosniff",
        }

    async def get_file(self, request: Request, path: str) -> Response:
        response = await self._files.get_response(path, request.scope)
        response.headers.update(self._headers)
        return response

    async def get_index(self, request: Request) -> Response:
        return await self.get_file(request, _INDEX_FILE)


def _hash_import_map() -> str:
    """Return the hash by which the content security policy allows the page's only inline script."""
    index_html = (_DIRECTORY / _INDEX_FILE).read_text(encoding="utf-8")
    [import_map] = re.findall(r'<script type="importmap">(.*?)</script>', index_html, re.DOTALL)
    return f"sha256-{b64encode(sha256(import_map.encode()).digest()).decode()}"
