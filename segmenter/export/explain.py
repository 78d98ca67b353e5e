"""One picture of the steps of a cut: superpixels, edge weights, eigenvalues and eigenvectors."""

from collections.abc import Iterator

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy import sparse

from segmenter.export.formats.png import encode_png
from segmenter.export.kind import Files, Target
from segmenter.image import Picture
from segmenter.image.layout import nearest
from segmenter.labels import drawing
from segmenter.labels.runs import Runs
from segmenter.result import Segmentation

Size = tuple[int, int]

_PANEL_SIDE = 480
_LEAST_HEIGHT = 240  # room for the chart beside a thin picture
_COLUMNS, _GAP, _TITLE_HEIGHT = 4, 12, 26
_SHOWN_VECTORS = 4
_SHOWN_VALUES = 40
_BLUE, _RED, _GRAY = (30, 90, 190), (200, 50, 40), (150, 150, 150)


def files(result: Segmentation, target: Target) -> Files:
    height, width = result.labels.shape
    scale = _PANEL_SIDE / max(height, width)
    size = max(1, round(width * scale)), max(1, round(height * scale))
    cell = _PANEL_SIDE, max(size[1], _LEAST_HEIGHT)
    panels = list(_panels(result, size, cell))
    across, down = cell[0] + _GAP, cell[1] + _TITLE_HEIGHT + _GAP
    rows = -(-len(panels) // _COLUMNS)
    sheet = Image.new("RGB", (_GAP + _COLUMNS * across, _GAP + rows * down), "white")
    pen = ImageDraw.Draw(sheet)
    for index, (title, panel) in enumerate(panels):
        left, top = _GAP + index % _COLUMNS * across, _GAP + index // _COLUMNS * down
        pen.text((left, top), title, "black", ImageFont.load_default(16))
        sheet.paste(Image.fromarray(panel), (left, top + _TITLE_HEIGHT))
    data = encode_png(np.asarray(sheet), profile=result.picture.icc_profile)
    yield f"explain/{target.stem}.png", data


def _panels(result: Segmentation, size: Size, cell: Size) -> Iterator[tuple[str, np.ndarray]]:
    photo = _fitted(result.picture.display, size)
    small = Picture(photo, photo, is_rgb=True)
    segments = drawing.overlay(small, nearest(result.labels, size[::-1]), result.look)
    if not result.nodes.size:
        found = "Things" if result.is_count else "Segments"
        yield f"{found}: {result.k}, found with no graph", segments
        return
    yield f"Segments: {result.k}, with Ncut {result.ncut:.3g}", segments

    # Lines are drawn where no node is skipped, and with room between the nodes of a tiny image.
    nodes = (
        result.nodes if max(result.nodes.shape) > _PANEL_SIDE else nearest(result.nodes, size[::-1])
    )
    lines = np.zeros(nodes.shape, np.uint8)
    drawing.outline(lines, Runs.of(nodes))
    shade = 1 - 0.5 * _fitted(lines, size)[..., None] / 255
    yield f"Superpixels: {result.weights.shape[0]}", (photo * shade).astype(np.uint8)
    yield (
        "Edge weights: dark is weak, and cheap to cut",
        _fitted(_weak_edges(nodes, result.weights), size),
    )

    yield "Smallest eigenvalues, the first k in blue", _chart(result.eigenvalues, result.k, cell)
    for index in range(1, min(len(result.eigenvalues), 1 + _SHOWN_VECTORS)):
        title = f"Eigenvector {index + 1}, of eigenvalue {result.eigenvalues[index]:.3g}"
        yield title, _signed_colours(result.eigenvectors[:, index])[nearest(nodes, size[::-1])]


def _fitted(pixels: np.ndarray, size: Size) -> np.ndarray:
    return np.asarray(Image.fromarray(pixels).resize(size, Image.Resampling.BOX))


def _weak_edges(nodes: np.ndarray, weights: sparse.csr_array) -> np.ndarray:
    """The boundaries between nodes in gray, on a log scale from the weakest to the median."""
    strengths = np.full(nodes.shape, np.inf)
    for before, after, found in (
        (nodes[:-1], nodes[1:], strengths[:-1]),
        (nodes[:, :-1], nodes[:, 1:], strengths[:, :-1]),
    ):
        edge = (before != after) & (before >= 0) & (after >= 0)
        if edge.any():
            found[edge] = np.minimum(found[edge], weights[before[edge], after[edge]])
    drawn = np.full(nodes.shape, 255, np.uint8)
    edge = strengths < np.inf
    if edge.any():
        typical = max(np.median(strengths[edge]), 1e-30)
        # Eight decades is as weak as matters, and within one no edge stands out as weak.
        decades = np.log10(np.clip(strengths[edge] / typical, 1e-8, 1))
        drawn[edge] = 235 * (1 - decades / min(decades.min(), -1))
    return drawn


def _signed_colours(vector: np.ndarray) -> np.ndarray:
    """A colour per node, blue below 0 and red above; then black, for node -1."""
    scaled = vector / (np.abs(vector).max() or 1)
    scaled = np.sign(scaled) * np.sqrt(np.abs(scaled))  # so that small entries show their sign
    ramps = zip(_BLUE, (245, 245, 245), _RED, strict=True)
    colours = np.column_stack([np.interp(scaled, (-1, 0, 1), ramp) for ramp in ramps])
    return np.vstack([colours, (0, 0, 0)]).astype(np.uint8)


def _chart(eigenvalues: np.ndarray, k: int, size: Size) -> np.ndarray:
    """The eigenvalues as bars on a log scale."""
    chart = Image.new("RGB", size, "white")
    pen, font = ImageDraw.Draw(chart), ImageFont.load_default(13)
    if not len(eigenvalues):
        pen.text((0, 0), "None were needed for this cut.", "black", font)
        return np.asarray(chart)
    shown = eigenvalues[:_SHOWN_VALUES]
    positive = shown[1:][shown[1:] > 1e-15]  # the first is 0 but for rounding
    decades = np.log10(positive) if len(positive) else np.zeros(1)
    low, high = int(np.floor(decades.min() - 0.1)), int(np.ceil(decades.max()))
    left, top, bottom = 44, 8, size[1] - 20
    for decade in range(low, high + 1):
        y = np.interp(decade, (low, high), (bottom, top))
        pen.line((left, y, size[0], y), (225, 225, 225))
        pen.text((left - 4, y), f"1e{decade}", "black", font, anchor="rm")
    step = (size[0] - left) / max(len(shown), 8)
    for index, value in enumerate(shown):
        x = left + (index + 0.5) * step
        y = np.interp(np.log10(max(value, 1e-300)), (low, high), (bottom, top))
        pen.rectangle((x - 0.4 * step, y, x + 0.4 * step, bottom), _BLUE if index < k else _GRAY)
        if len(shown) <= 16 or index % 5 == 4:
            pen.text((x, bottom + 4), str(index + 1), "black", font, anchor="mt")
    return np.asarray(chart)
