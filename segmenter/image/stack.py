"""A decoded volume."""

from dataclasses import dataclass, replace

import numpy as np

from segmenter.image.picture import Picture


@dataclass(frozen=True, eq=False)
class Stack:
    picture: Picture
    """The slices below one another, so that they share one range of values."""
    depth: int
    spacing: float | None = None
    """From one slice to the next, in the unit of the picture's `pixel_size`."""

    @property
    def shape(self) -> tuple[int, int, int]:
        rows, columns = self.picture.shape
        return self.depth, rows // self.depth, columns

    @property
    def valid(self) -> np.ndarray | None:
        return None if self.picture.valid is None else self.picture.valid.reshape(self.shape)

    @property
    def aspect(self) -> float:
        """The spacing in pixels, and 1 where that is not known."""
        size = self.picture.pixel_size
        return self.spacing / (size[0] * size[1]) ** 0.5 if size and self.spacing else 1

    def slices(self) -> list[Picture]:
        height = self.shape[1]
        return [self.picture.part(np.s_[z * height : (z + 1) * height]) for z in range(self.depth)]

    def within(self, inside: np.ndarray | None) -> "Stack":
        """With the voxels outside a (Z, H, W) mask left out too."""
        if inside is None:
            return self
        valid = (inside if self.valid is None else inside & self.valid).reshape(self.picture.shape)
        return replace(self, picture=replace(self.picture, valid=np.ascontiguousarray(valid)))
