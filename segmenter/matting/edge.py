"""What a job knows of its object's edge, and from that the sketch in which a matte is solved."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage

from segmenter.image import Picture
from segmenter.labels.windows import bounds, part, sides, widened
from segmenter.matting.band import grown
from segmenter.matting.sketch import Sketch, cell_means, first_step
from segmenter.matting.trimap import between_marks
from segmenter.reading.strokes import BACKGROUND, OBJECT

_LARGE_SIDE = 2000  # larger photos have softer edges
_HAIR = 0.08  # of the object's size: how far beyond its mask strands are looked for
_REACH = 10  # cells from a rough outline within which a network may redraw it
_HAIRY = 0.06  # the opacity well beyond the mask, for each cell around a square of its area
_CHANGE = 50  # of 255
_LOOSE = 0.01  # how firmly a solve holds to a bare mask


@dataclass(frozen=True, eq=False)
class Edge:
    sketch: Sketch | None = None
    """The one that the labels were drawn from, before any change to them."""
    is_learned: bool = False
    """Whether a network may make one."""
    marks: np.ndarray | None = None
    """(H, W) uint8, which the matte obeys like the clicks and boxes."""
    is_trimap: bool = False
    clicks: tuple[tuple[int, int, bool], ...] = ()
    boxes: tuple[np.ndarray, ...] = ()

    def known(self, labels: np.ndarray) -> np.ndarray | None:
        """(H, W) uint8: 1 on the object and 2 off it, where the matte must be as the labels are."""
        if self.marks is None and not self.clicks and not self.boxes:
            return None
        known = np.zeros(labels.shape, np.uint8)
        if self.boxes:
            known[labels == 0] = BACKGROUND
            for box in self.boxes:
                part(known, widened(box, 0, labels.shape))[:] = 0
        if self.marks is not None:
            np.copyto(known, self.marks, where=self.marks > 0)
        for row, column, is_object in self.clicks:
            known[row, column] = OBJECT if is_object else BACKGROUND
        return known

    def sketched(self, picture: Picture, labels: np.ndarray, known: np.ndarray | None) -> Sketch:
        if not (mask := labels != 0).any():
            nothing = np.zeros((1, 1), np.uint8)
            return Sketch(np.array([[0, 0], [1, 1]]), 1, nothing, nothing > 0)
        sketch = self.sketch
        if not sketch and self.is_trimap and self.marks is not None:
            sketch = between_marks(picture, self.marks, self.is_learned)
        if sketch and np.count_nonzero(part(mask, sketch.window)) == np.count_nonzero(mask):
            return _with_its_rim(_following(sketch, picture, mask, self.marks))
        if sketch or not self.is_learned:
            return _narrow(picture, mask)
        window = surroundings(bounds(mask), picture)
        # A hard mask has hair wrong by more than one look can mend, so this begins further off.
        step = 2 * first_step(window)
        rough = rough_sketch(window, step, cell_means(part(mask, window)[..., None], step)[0])
        sketch = _redrawn_beside_marks(rough, picture, known).closer()
        sketch = _redrawn_beside_marks(sketch, picture, known).detailed(picture)
        return _with_its_rim(sketch if known is None else sketch.obeying(known))


def surroundings(thing: np.ndarray, picture: Picture) -> np.ndarray:
    return widened(thing, _HAIR * sides(thing).max() + 4, picture.shape)


def rough_sketch(window: np.ndarray, step: int, opacity: np.ndarray) -> Sketch:
    """From an opacity in 0..1 on the window's cells."""
    is_open = grown(opacity > 0.02, _REACH) & grown(opacity < 0.98, _REACH)
    return Sketch(window, step, (255 * opacity + 0.5).astype(np.uint8), is_open)


def _redrawn_beside_marks(before: Sketch, picture: Picture, known: np.ndarray | None) -> Sketch:
    """Without each connected change that a mark objects to, or a click would keep one pixel."""
    sketch = before.redrawn(picture)
    if known is None:
        return sketch
    gain, (on, off) = sketch.opacity - before.opacity.astype(int), sketch.shares_marked(known)
    changes, _ = ndimage.label(np.abs(gain) > _CHANGE)
    refused = np.setdiff1d(changes[np.where(gain > 0, off, on) > 0], 0)
    undone = grown(np.isin(changes, refused), 1)
    opacity = np.where(undone, before.opacity, sketch.opacity)
    return replace(sketch, opacity=opacity, is_open=sketch.is_open & ~undone)


def _following(
    sketch: Sketch, picture: Picture, mask: np.ndarray, marks: np.ndarray | None
) -> Sketch:
    """With what has been added to its mask or taken from it since, and the soft edge of that."""
    differs = sketch.mask != (mask := part(mask, sketch.window))
    if picture.valid is not None:
        differs &= part(picture.valid, sketch.window)
    if marks is not None:
        differs &= part(marks, sketch.window) == 0
    if not differs.any():
        return sketch
    changed, share = (cell_means(one[..., None], sketch.step)[0] for one in (differs, mask))
    nearest = ndimage.distance_transform_edt(sketch.opacity <= 127, None, False, True)
    is_new = (changed > 0) | ((changed > 0) & (share < 0.5))[*nearest]
    opacity = np.where(is_new, 255 * share + 0.5, sketch.opacity).astype(np.uint8)
    return replace(sketch, opacity=opacity, is_open=sketch.is_open & ~is_new)


def _with_its_rim(sketch: Sketch) -> Sketch:
    """Open all along the outline, and hard wherever it is not open."""
    inside = sketch.opacity > 127
    rim, near = grown(inside, 1) & grown(~inside, 1), grown(inside, 2)
    is_open = sketch.is_open | rim
    loose = sketch.opacity[is_open & ~near].sum() / 255
    # A few strands on a thing that is otherwise smooth are the grain of what lies behind it.
    if sketch.firmness < np.inf and loose < _HAIRY * 4 * np.count_nonzero(inside) ** 0.5:
        is_open &= near & grown(~inside, 2)
    opacity = np.where(is_open, sketch.opacity, inside * np.uint8(255))
    return replace(sketch, opacity=opacity, is_open=is_open)


def _narrow(picture: Picture, mask: np.ndarray) -> Sketch:
    """A few pixels on each side of the outline. Thin parts and gaps stay as they are."""
    reach = 3 if max(mask.shape) > _LARGE_SIDE else 2
    window = widened(bounds(mask), 2 * reach + 1, mask.shape)
    inside = part(mask, window)
    outside = ~inside if picture.valid is None else ~inside & part(picture.valid, window)
    rim = grown(inside, reach) & grown(outside, reach)
    is_open = rim & np.where(inside, grown(inside & ~rim, reach), grown(outside & ~rim, reach))
    return Sketch(window, 1, inside * np.uint8(255), is_open, _LOOSE)
