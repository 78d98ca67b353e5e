"""What every job returns."""

import io
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self, Unpack

import numpy as np
from PIL import Image
from scipy import sparse

from segmenter.errors import OptionError
from segmenter.finishing import FinishOptions
from segmenter.image import Picture
from segmenter.image.resample import resize
from segmenter.labels.drawing import Look, overlay, reduced
from segmenter.labels.measures import Region, diameters, measure
from segmenter.labels.runs import Runs
from segmenter.options import DEFAULT_CLASS, settled, showing_options

if TYPE_CHECKING:
    from segmenter.matting.edge import Edge
    from segmenter.matting.matte import Matte

_NOTEBOOK_SIDE = 1000


@dataclass(frozen=True, eq=False)
class Segmentation:
    labels: np.ndarray = field(repr=False)
    """(H, W) int32, or (Z, H, W): segments 1..k by falling area, and 0 for pixels left out.

    Segments made from marks keep the marks' numbers, which may have gaps, objects made from
    boxes keep the boxes' order, and counted things are numbered in reading order.
    """
    k: int
    """The number of segments. Taught classes count also where they are absent."""
    classes: Sequence[str] = field(repr=False)
    """k names by rising label, so label n is a `classes[n - 1]` unless there are gaps."""
    confidence: np.ndarray = field(repr=False)
    """(k,) in 0..1 by rising label, for putting doubtful results first."""
    eigenvalues: np.ndarray = field(repr=False)
    """The smallest eigenvalues, rising. Empty where the solver is "direct"."""
    eigenvectors: np.ndarray = field(repr=False)
    """(nodes, len(eigenvalues)): one row per superpixel."""
    ncut: float
    """The normalized cut value of the partition of the graph."""
    solver: str
    """Which solver ran: "amg" or "dense", or "direct" for hints, a prior or many islands."""
    picture: Picture = field(repr=False)
    """The upright source. A volume's slices lie below one another."""
    nodes: np.ndarray = field(repr=False)
    """(h, w) int32 at the working resolution: each pixel's graph node, or -1 if left out."""
    weights: sparse.csr_array = field(repr=False)
    """(nodes, nodes) symmetric edge weights."""
    is_count: bool = field(default=False, repr=False)
    """Whether the segments are counted things on a ground. They have no graph."""
    legend: Mapping[int, tuple[int, int, int]] | None = field(default=None, repr=False)
    """Where the segments are taught classes: the colour of each label, absent ones too."""
    chances: np.ndarray | None = field(default=None, repr=False)
    """Their `probabilities`, at the classifier's scale."""
    edge: "Edge | None" = field(default=None, repr=False)
    """What the matte needs besides the labels."""

    @classmethod
    def of_things(cls, picture: Picture, labels: np.ndarray, confidence: np.ndarray) -> Self:
        """With no graph."""
        return cls(
            labels=labels,
            k=len(confidence),
            classes=(DEFAULT_CLASS,) * len(confidence),
            confidence=confidence,
            eigenvalues=np.empty(0),
            eigenvectors=np.empty((0, 0)),
            ncut=0.0,
            solver="direct",
            picture=picture,
            nodes=np.empty((0, 0), np.int32),
            weights=sparse.csr_array((0, 0)),
            is_count=True,
        )

    def __post_init__(self) -> None:
        names = self.classes
        is_list = isinstance(names, list | tuple | np.ndarray) and len(names) == self.k
        if not (is_list and all(isinstance(name, str) and name for name in names)):
            raise OptionError(
                f"classes must be {self.k} names, one for each segment, not {names!r}"
            )
        object.__setattr__(self, "classes", tuple(map(str, names)))

    def named(self, classes: str | Sequence[str]) -> Self:
        """The same result with these classes: one name for all segments, or one for each."""
        return replace(self, classes=(classes,) * self.k if isinstance(classes, str) else classes)

    def as_classes(
        self,
        names: Sequence[str],
        legend: Mapping[int, tuple[int, int, int]],
        chances: np.ndarray | None = None,
    ) -> Self:
        return replace(self, classes=names, legend=legend, chances=chances, is_count=False)

    def classes_by_label(self) -> dict[int, str]:
        return dict(zip(self._numbers, self.classes, strict=True))

    def confidence_by_label(self) -> dict[int, float]:
        """To the three decimals that exports hold."""
        rounded = (round(float(one), 3) for one in self.confidence)
        return dict(zip(self._numbers, rounded, strict=True))

    def masks(self) -> np.ndarray:
        """(k, H, W) bool: one mask for each segment, by rising label."""
        return self.labels == np.array(self._numbers, int).reshape(-1, *[1] * self.labels.ndim)

    def probabilities(self) -> np.ndarray:
        """(classes, H, W) float32: each class's chance, and 0 where pixels are left out.

        Results of other jobs than `classify` hold 0 and 1, in a plane for each name in `classes`.
        """
        if self.chances is not None:
            return resize(self.chances, self.labels.shape) * (self.labels > 0)
        classes = self.classes_by_label()
        planes = np.empty((len(set(self.classes)), *self.labels.shape), np.float32)
        for plane, name in zip(planes, dict.fromkeys(self.classes), strict=True):
            plane[:] = np.isin(self.labels, [n for n, own in classes.items() if own == name])
        return planes

    def overlay(self) -> np.ndarray:
        """(H, W, 3) uint8: the picture with its segments tinted and outlined."""
        return overlay(self.picture, self.labels, self.look)

    def regions(self) -> list[Region]:
        """Each segment's area, box, centroid and mean value, by rising label."""
        return measure(self.picture, self.labels)

    def table(self) -> dict[str, np.ndarray]:
        """The columns of the `table` output, by rising label, as `pandas.DataFrame` takes them."""
        columns = self._measures()
        present = np.isin(self._numbers, columns["label"])
        return {
            "label": columns["label"],
            "class": np.array(self.classes, object)[present],
            "confidence": np.array(list(self.confidence_by_label().values()))[present],
        } | columns

    def preview(self, side: int) -> tuple[np.ndarray, np.ndarray]:
        """The photo and its overlay, no larger than `side`."""
        return reduced(self.picture, self.labels, side, self.look)

    @showing_options
    def rgba(self, **options: Unpack[FinishOptions]) -> np.ndarray:
        """(H, W, 4): the photo, transparent where the label is 0. uint16 for 16-bit RGB."""
        from segmenter.matting.finish import Finish

        pixels = np.concatenate(
            list(Finish.of(self.matte(), settled(options, FinishOptions)).strips())
        )
        opaque = np.iinfo(pixels.dtype).max
        return pixels if pixels.shape[2] == 4 else np.insert(pixels, 3, opaque, axis=2)

    def alpha(self) -> np.ndarray:
        """(H, W) float32 in 0..1: the opacity of `rgba`, with its soft edge."""
        strips = self.matte().strips()
        return np.concatenate([s[..., 3] / np.float32(np.iinfo(s.dtype).max) for s in strips])

    def matte(self) -> "Matte":
        """Solved anew each time, as `labels` may have been written to."""
        from segmenter.matting.edge import Edge
        from segmenter.matting.matte import Matte

        return Matte.of(self.picture, self.labels, self.edge or Edge())

    def shown(self) -> np.ndarray:
        """The one picture that the `overlay` output holds."""
        return self.overlay()

    def diameters(self) -> np.ndarray:
        """In pixels, by rising label."""
        runs = Runs.of(self.labels)
        return diameters(runs.totals(runs.lengths)[runs.numbers > 0])

    def parts(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Label images that hold all segments between them, each after its top left corner."""
        yield np.zeros(2, int), self.labels

    @property
    def small(self) -> "Segmentation":
        """For what needs no full resolution. Only a slide has a smaller one."""
        return self

    @property
    def counted_pixels(self) -> int:
        """How many were not left out."""
        return self.labels.size if self.picture.valid is None else int(self.picture.valid.sum())

    @property
    def look(self) -> Look:
        """How overlays draw it."""
        return Look(self.is_count, self.legend)

    @property
    def _numbers(self) -> list[int]:
        if self.legend:
            return list(self.legend)
        numbers = Runs.of(self.labels.reshape(self.picture.shape)).numbers
        return numbers[numbers > 0].tolist()

    def _measures(self) -> dict[str, np.ndarray]:
        from segmenter.labels.table import measures
        from segmenter.labels.tally import Tally

        return measures(Tally.of(self.picture, self.labels), self.picture)

    def _repr_png_(self) -> bytes:
        """What a notebook shows."""
        file, (_, drawn) = io.BytesIO(), self.preview(_NOTEBOOK_SIDE)
        Image.fromarray(drawn).save(file, "PNG", icc_profile=self.small.picture.icc_profile)
        return file.getvalue()


def checked(result: Any) -> Segmentation:
    if not isinstance(result, Segmentation):
        raise OptionError(
            f"result must come from a job such as segment, not be {type(result).__name__}"
        )
    return result
