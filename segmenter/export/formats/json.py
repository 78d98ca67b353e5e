"""JSON without spaces."""

import json


def encode_json(value: object) -> bytes:
    """Encode as ASCII, which every reader takes, and which any file name can be escaped into."""
    return json.dumps(value, separators=(",", ":")).encode()
