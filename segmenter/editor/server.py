"""Listening on this machine alone."""

import logging
import secrets
import signal
import socket
import threading
import webbrowser

from flask import Flask
from waitress import create_server

from segmenter.editor.desk import Desk
from segmenter.editor.guard import LOOPBACK, Guard
from segmenter.editor.routes import routes
from segmenter.errors import SegmenterError

MOST_REQUEST_BYTES = 1 << 20
_THREADS = 8  # more than a browser's connections to one server
_BUFFER_BYTES = 1 << 28  # a larger answer would go through a temporary file


class Server:
    def __init__(self, desk: Desk, port: int) -> None:
        try:
            listener = socket.create_server((LOOPBACK, port))
        except OSError as error:
            raise SegmenterError(f"cannot listen on port {port}: {error.strerror}") from error
        port, secret = listener.getsockname()[1], secrets.token_urlsafe(24)
        self._guard = Guard(port, secret)
        self.address = f"http://{LOOPBACK}:{port}/{secret}/"
        app = Flask(__name__, static_folder=None)
        self._guard.protect(app)
        app.register_blueprint(routes(desk), url_prefix=f"/{secret}")
        logging.getLogger("waitress").setLevel(logging.ERROR)
        self._server = create_server(
            app,
            sockets=[listener],
            threads=_THREADS,
            max_request_body_size=MOST_REQUEST_BYTES,
            max_request_header_size=1 << 16,
            outbuf_overflow=_BUFFER_BYTES,
            outbuf_high_watermark=_BUFFER_BYTES,
        )

    def run(self, open_browser: bool) -> None:
        """Until Ctrl-C, or a request to end."""
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        if open_browser:
            address = self._guard.ticket()
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        self._server.run()
