"""Who may ask: only a page of this server, which knows the secret in its address.

The secret is no cookie, as those go to every port of a machine.
"""

import secrets

from flask import Flask, redirect, request
from werkzeug import Response

LOOPBACK = "127.0.0.1"
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    def __init__(self, port: int, secret: str) -> None:
        self._port, self._secret = port, secret
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in (LOOPBACK, "localhost")}
        self._tickets: dict[str, bool] = {}

    def protect(self, app: Flask) -> None:
        app.before_request(self._refusal)
        app.after_request(_with_headers)

    def ticket(self) -> str:
        """An address that leads in once. Other users can read a browser's command line."""
        self._tickets[ticket := secrets.token_urlsafe(24)] = True
        return f"http://{LOOPBACK}:{self._port}/{ticket}"

    def _refusal(self) -> Response | None:
        host, given = request.headers.get("Host"), request.path[1:].partition("/")[0]
        if host not in self._hosts or request.origin not in (None, f"http://{host}"):
            return Response("This server answers only its own page.", 403)
        if self._tickets.pop(given, False):
            return redirect(f"/{self._secret}/")
        if not secrets.compare_digest(given.encode(), self._secret.encode()):
            return Response("Open the whole address that segmenter edit printed.", 403)
        return None


def _with_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")
    return response
