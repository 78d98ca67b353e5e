"""Every option, declared once for Python and the command line. Imports nothing heavy."""

import math
import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any, Literal, Self, get_args, get_origin

from segmenter.errors import OptionError

PathName = str | os.PathLike[str]
Weighting = Literal["learned", "deep", "color", "gray"]
Laplacian = Literal["symmetric", "random-walk", "unnormalized"]
Assignment = Literal["auto", "kmeans", "fiedler", "sign", "sweep"]
Solver = Literal["auto", "amg", "dense"]

MAX_PIXELS = 300_000_000
MAX_SUPERPIXELS = 1_000_000


def option(default: Any, help: str, *, least: float | None = None, positive: bool = False) -> Any:
    return field(default=default, metadata={"help": help, "least": least, "positive": positive})


@dataclass(frozen=True)
class Options:
    """A group of options that checks its values against their declarations."""

    def __post_init__(self) -> None:
        for declared in fields(self):
            value = getattr(self, declared.name)
            if value is None and declared.default is None:
                continue
            if wanted := _unmet(value, declared.type, declared.metadata):
                raise OptionError(f"{declared.name} must be {wanted}, not {value!r}")

    @classmethod
    def take(cls, options: dict[str, Any]) -> Self:
        """Build this group from its entries in `options`, and remove them from there."""
        return cls(**{f.name: options.pop(f.name) for f in fields(cls) if f.name in options})


@dataclass(frozen=True)
class ReadOptions(Options):
    channels: Sequence[int] | None = option(None, "Channels that count, from 0. Default: all.")
    channel_axis: int | None = option(
        None, "The axis of the channels, where a source does not say: 0 for a TIFF's pages."
    )
    frame: int | None = option(None, "Only this frame of a stack, from 0.", least=0)
    max_pixels: int = option(MAX_PIXELS, "Refuse images with more pixels than this.", least=1)


@dataclass(frozen=True)
class GraphOptions(Options):
    weights: Weighting = option(
        "learned", "How regions are compared. color and gray use no trained model."
    )
    graph: Literal["adjacent", "similar"] = option(
        "adjacent", "adjacent gives connected segments; similar gives classes of like regions."
    )
    superpixels: int = option(
        2000, "How many superpixels: more find finer detail. 0 makes each pixel a node.", least=0
    )
    sigma: float | None = option(
        None, "Scale of gray and color weights. Default: from the image.", positive=True
    )
    device: str = option("auto", "Where deep weights run: auto, cpu, cuda, cuda:N or mps.")
    backbone: PathName = option(
        "facebook/dinov2-small", "Hugging Face name or folder of DINOv2-small, for deep weights."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.superpixels > MAX_SUPERPIXELS:
            raise OptionError(f"superpixels must be at most {MAX_SUPERPIXELS:,}")
        if self.weights not in ("gray", "color"):
            if self.sigma is not None:
                raise OptionError(f"sigma needs gray or color weights, not {self.weights}")
            if not self.superpixels:
                raise OptionError(f"superpixels=0 needs gray or color weights, not {self.weights}")

    @property
    def views(self) -> float:
        """Up to 8,000 superpixels the image is judged as a whole; beyond, as this many parts."""
        return max(1, self.superpixels / 8000)


@dataclass(frozen=True)
class CutOptions(Options):
    k: int | None = option(None, "Number of segments. Default: chosen per image.", least=1)
    detail: float = option(
        1.0, "When k is chosen: below 1 for fewer segments, above 1 for more.", positive=True
    )
    laplacian: Laplacian = option("symmetric", "Which graph Laplacian is solved.")
    assign: Assignment = option(
        "auto", "From eigenvectors to segments. auto is fiedler for k=2, otherwise kmeans."
    )
    solver: Solver = option("auto", "Eigensolver. auto is amg above a few hundred nodes.")
    seed: int = option(0, "Seed of the solver's start vectors.", least=0)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.assign not in ("auto", "kmeans") and self.k not in (None, 2):
            raise OptionError(f"assign={self.assign} makes two segments; use kmeans for k={self.k}")


@dataclass(frozen=True)
class PieceOptions(Options):
    min_area: int = option(0, "Absorb connected pieces of fewer pixels than this.", least=0)
    instances: bool = option(False, "Number each connected piece by itself, for counting.")


def split_options(options: Mapping[str, Any], *groups: type[Options]) -> list[Any]:
    """Deal keyword options out to their groups; a name that fits none is an error."""
    left = dict(options)
    built = [group.take(left) for group in groups]
    if left:
        known = ", ".join(f.name for group in groups for f in fields(group))
        raise OptionError(f"unknown option {next(iter(left))!r}; the options here are {known}")
    return built


def _unmet(value: Any, kind: Any, limits: Mapping[str, Any]) -> str | None:
    """Describe what `value` should have been, or return None if it is fine."""
    if get_origin(kind) is Literal:
        known = isinstance(value, str) and value in get_args(kind)
        return None if known else "one of " + ", ".join(get_args(kind))
    if kind is bool:
        return None if value in (True, False) else "True or False"
    if kind in (str, str | None):
        return None if isinstance(value, str) and value else "text"
    if kind == PathName | None or kind == PathName:
        return None if isinstance(value, str | os.PathLike) else "a path"
    if kind == Sequence[str]:
        texts = isinstance(value, Collection) and all(isinstance(part, str) for part in value)
        return None if texts else "text, or a list of texts"
    if kind in (int, int | None):
        least = limits["least"]
        whole = isinstance(value, Integral) and not isinstance(value, bool)
        wanted = "a whole number" + ("" if least is None else f" >= {least}")
        return None if whole and (least is None or value >= least) else wanted
    if limits["positive"]:
        return None if isinstance(value, Real) and 0 < float(value) < math.inf else "a number > 0"
    return None
