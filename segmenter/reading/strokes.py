"""Finding green and red strokes in a painted picture."""

import numpy as np

from segmenter.errors import SegmenterError
from segmenter.image.layout import sample_pixels

OBJECT, BACKGROUND = 1, 2
_PURE = {OBJECT: (0, 255, 0), BACKGROUND: (255, 0, 0)}
_VIVID = 64  # of 255, between a colour's strongest and weakest channel
SMALLEST_DAB = 12  # pixels
NOISE = 48  # of 255: what JPEG or a change of colour profile may do to a pixel
_OTHER_COLORS = "has colours other than green (object) and red (background)"
_FOR_CLASSES = "classes can have any colours, in opaque paint"


def paint_labels(colors: np.ndarray) -> np.ndarray:
    """OBJECT for each of (N, 3) colours that is a paint program's green, BACKGROUND for red."""
    red, green, blue = colors.astype(np.int16).T
    # The weaker channels may differ a little, but not as in orange, pink, olive or teal.
    is_green = green - np.maximum(red, blue) >= np.maximum(_VIVID, np.abs(red - blue))
    is_red = red - np.maximum(green, blue) >= np.maximum(100, 2 * np.abs(green - blue))
    return (OBJECT * is_green + BACKGROUND * is_red).astype(np.int32)


def is_copy(painted: np.ndarray, opaque: np.ndarray | None, photo: np.ndarray) -> bool:
    """Whether the strokes lie on the photo itself, not on a layer or a plain canvas."""
    ours, theirs = sample_pixels(painted).astype(np.int16), sample_pixels(photo).astype(np.int16)
    shown = np.ones(len(ours), bool) if opaque is None else sample_pixels(opaque[..., None])[:, 0]
    # A white canvas matches the white around a product as well, so that part proves nothing.
    telling = distance(theirs, np.median(ours, axis=0)) > NOISE
    same = shown & (distance(ours, theirs) <= NOISE)
    if np.count_nonzero(telling) <= len(ours) // 1000:
        # Nothing stands out in the photo, so only a close match tells a copy from a canvas.
        return bool(np.mean(shown & (distance(ours, theirs) <= 4)) > 0.5)
    return bool(same[telling].mean() > 0.4)


def strokes_on_canvas(painted: np.ndarray, opaque: np.ndarray | None) -> np.ndarray:
    """(H, W) labels of the paint on a transparent layer or a colourless canvas."""
    where = _vivid_pixels(painted, opaque)
    colors = painted[where]
    if np.count_nonzero(hue_labels(colors)) < 0.8 * len(colors):
        raise SegmenterError(f"{_OTHER_COLORS}, and is not a copy of the image; {_FOR_CLASSES}")
    return _label_image(painted, where, paint_labels(colors))


def strokes_on_photo(
    painted: np.ndarray, opaque: np.ndarray | None, photo: np.ndarray, lossy: bool
) -> np.ndarray:
    """(H, W) labels of the green and red that the photo itself does not have."""
    noise = noise_of(painted, photo, lossy)
    rows, columns = _vivid_pixels(painted, opaque)
    now, before = painted[rows, columns].astype(np.int16), photo[rows, columns]
    changed = np.flatnonzero(distance(now, before) > noise)
    rows, columns, now, before = rows[changed], columns[changed], now[changed], before[changed]
    labels, change = paint_labels(now), (now - before).astype(np.float32)
    changes = [change]
    if noise == NOISE:
        # The errors of compression cancel over a few pixels, and paint does not.
        changes.append(_mean_change(painted, photo, rows, columns))
        labels[_along(changes[1], change) < NOISE / 2] = 0
    foreign = np.count_nonzero(_is_other_paint(now, before, changes[-1]))
    if foreign > max(SMALLEST_DAB, 0.05 * np.count_nonzero(labels)):
        raise SegmenterError(f"{_OTHER_COLORS}; {_FOR_CLASSES}")
    # The soft edge of a red stroke on grass is still green, but it has changed towards red.
    for label, other in ((OBJECT, BACKGROUND), (BACKGROUND, OBJECT)):
        towards_other = np.array(_PURE[other], np.float32) - before
        for vector in changes:
            edge = _along(vector, towards_other) > 0.9 * np.linalg.norm(vector, axis=1)
            labels[edge & (labels == label)] = 0
    marks = _label_image(painted, (rows, columns), labels)
    return _without_specks(marks) if noise == NOISE else marks


def noise_of(painted: np.ndarray, photo: np.ndarray, lossy: bool) -> int:
    """How far the unpainted pixels of a copy may be from the photo's."""
    untouched = distance(sample_pixels(painted).astype(np.int16), sample_pixels(photo))
    return NOISE if lossy or np.mean((untouched > 0) & (untouched <= 8)) > 0.02 else 8


def _is_other_paint(now: np.ndarray, before: np.ndarray, change: np.ndarray) -> np.ndarray:
    """Whether each vivid pixel has changed much, but neither into green or red nor towards them."""
    size = np.linalg.norm(change, axis=1)
    other = (size > 2 * NOISE) & (hue_labels(now) == 0)
    for pure in _PURE.values():
        other &= _along(change, np.array(pure, np.float32) - before) < 0.7 * size
    return other


def hue_labels(vivid: np.ndarray) -> np.ndarray:
    """Soft edges are paler than their stroke, but have its hue."""
    low, high = vivid.min(axis=1, keepdims=True), vivid.max(axis=1, keepdims=True)
    return paint_labels((vivid - low) / (high - low) * 255)


def _without_specks(marks: np.ndarray) -> np.ndarray:
    """Drop the few pixels that compression tints where two vivid colours meet."""
    from skimage.measure import label

    pieces = label(marks)
    return marks * (np.bincount(pieces.ravel()) >= SMALLEST_DAB)[pieces]


def _vivid_pixels(painted: np.ndarray, opaque: np.ndarray | None) -> tuple[np.ndarray, ...]:
    red, green, blue = np.moveaxis(painted, 2, 0)
    spread = np.maximum(np.maximum(red, green), blue) - np.minimum(np.minimum(red, green), blue)
    return np.nonzero(spread >= _VIVID if opaque is None else (spread >= _VIVID) & opaque)


def _mean_change(
    painted: np.ndarray, photo: np.ndarray, rows: np.ndarray, columns: np.ndarray
) -> np.ndarray:
    """(N, 3): the change from the photo, averaged over 5 x 5 pixels around each place."""
    total = np.zeros((len(rows), 3), np.float32)
    for down, right in np.ndindex(5, 5):
        near = (
            (rows + down - 2).clip(0, photo.shape[0] - 1),
            (columns + right - 2).clip(0, photo.shape[1] - 1),
        )
        total += painted[near].astype(np.int16) - photo[near]
    return total / 25


def distance(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    red, green, blue = np.abs(first - second).T
    return np.maximum(np.maximum(red, green), blue)


def _along(vectors: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """The length of each vector along its direction."""
    return (vectors * directions).sum(axis=1) / np.linalg.norm(directions, axis=1).clip(1)


def _label_image(
    painted: np.ndarray, where: tuple[np.ndarray, ...], labels: np.ndarray
) -> np.ndarray:
    marks = np.zeros(painted.shape[:2], np.int32)
    marks[where] = labels
    return marks
