"""What the page can ask. An image is named by its number, so no request holds a path."""

import json
from pathlib import Path
from typing import Any

from flask import Blueprint, Response, abort, request, send_from_directory
from werkzeug.exceptions import HTTPException

from segmenter.batch.task import describe
from segmenter.editor.desk import Desk
from segmenter.errors import SegmenterError
from segmenter.export import KINDS
from segmenter.jobs import JOBS

_PACKAGE = Path(__file__).parent.parent
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_JOB = f"/api/<any({','.join(JOBS)}):job>"
_IMAGE = f"{_JOB}/<int:source>.<int:frame>"


def routes(desk: Desk) -> Blueprint:
    api = Blueprint("editor", __name__)
    api.register_error_handler(Exception, _failure)

    @api.get("/")
    @api.get("/<any(editor,batch):part>/page/<name>")
    def page(part: str = "editor", name: str = "index.html") -> Response:
        kind = _TYPES.get(Path(name).suffix) or abort(404)  # Windows' own table can be wrong
        return send_from_directory(_PACKAGE / part / "page", name, mimetype=kind)

    @api.get("/api/folder")
    def folder() -> dict[str, Any]:
        return desk.describe() | {"kinds": [*KINDS]}

    @api.get("/api/status")
    def status() -> dict[str, Any]:
        return desk.status()

    @api.post("/api/cancel")
    def cancel() -> dict[str, Any]:
        desk.keeper.cancel()
        return desk.status()

    @api.get(f"{_JOB}/cards")
    def cards(job: str) -> Response:
        return Response(json.dumps(desk.cards(job)), mimetype="application/json")

    @api.post(f"{_JOB}/fill")
    def fill(job: str) -> dict[str, Any]:
        desk.fill(job)
        return desk.status()

    @api.post(f"{_JOB}/classes")
    def classes(job: str) -> dict[str, Any]:
        desk.change_class(job, **request.get_json())
        return desk.status()

    @api.post(f"{_JOB}/export")
    def export(job: str) -> dict[str, Any]:
        desk.export(job, **request.get_json())
        return desk.status()

    @api.get(_IMAGE)
    def show(job: str, source: int, frame: int) -> Response:
        return _binary(desk.open(job, (source, frame)).show())

    @api.post(_IMAGE)
    def act(job: str, source: int, frame: int) -> Response:
        return _binary(desk.act(job, (source, frame), **request.get_json()))

    @api.get(f"{_IMAGE}/standing")
    def standing(job: str, source: int, frame: int) -> dict[str, Any]:
        return desk.open(job, (source, frame)).standing()

    @api.post(f"{_IMAGE}/check")
    def check(job: str, source: int, frame: int) -> dict[str, Any]:
        desk.check(job, (source, frame), bool(request.get_json()["checked"]))
        return desk.status()

    @api.get(f"{_IMAGE}/prediction")
    def prediction(job: str, source: int, frame: int) -> Response:
        return _binary(desk.teacher.predict(desk.open("classify", (source, frame))))

    @api.get(f"{_IMAGE}/<any(photo,cutout):view>")
    def pixels(job: str, source: int, frame: int, view: str) -> Response:
        window, step = request.args.getlist("window", int), request.args.get("step", 0, int)
        data, kind = desk.open(job, (source, frame)).view(view, window, step)
        return Response(data, mimetype=kind)

    @api.get(f"{_IMAGE}/thumbnail")
    def thumbnail(job: str, source: int, frame: int) -> Response:
        data, lasting = desk.thumbnail(job, (source, frame)), "private, max-age=86400"
        return Response(data, mimetype="image/jpeg", headers={"Cache-Control": lasting})

    return api


def _binary(data: bytes) -> Response:
    return Response(data, mimetype="application/octet-stream")


def _failure(error: Exception) -> tuple[dict[str, str], int]:
    if isinstance(error, HTTPException):
        return {"error": error.name}, error.code or 400
    is_request = isinstance(error, SegmenterError | TypeError | ValueError | LookupError)
    return {"error": describe(error)}, 400 if is_request else 500
