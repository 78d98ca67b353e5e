"""What teaching gives, and its file: a zip of plain arrays, described in docs/classes.md."""

import hashlib
import io
import json
import os
import uuid
import zipfile
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np

from segmenter.errors import OptionError, SegmenterError
from segmenter.jobs.classify.depth import Depth
from segmenter.jobs.classify.perceptron import Perceptron
from segmenter.jobs.classify.sight import Sight
from segmenter.jobs.classify.units import Units
from segmenter.options import PathName, ReadOptions
from segmenter.reading.paints import Color

Reading = TypeVar("Reading", bound=ReadOptions)

FORMAT, VERSION = "segmenter classifier", 1
_MOST_BYTES = 16 << 20
_UNITS, _LAYERS = ("low", "high", "axes"), ("hidden_bias", "answers", "bias")
_DAMAGE = (
    zipfile.BadZipFile,
    OSError,
    ValueError,
    LookupError,
    TypeError,
    EOFError,
    RuntimeError,
    MemoryError,
)


@dataclass(frozen=True, eq=False)
class Classifier:
    """Classes that `teach` has learnt, for `classify` and `count`."""

    names: tuple[str, ...]
    numbers: tuple[int, ...]
    """Each class's label, rising."""
    colors: tuple[Color, ...] = field(repr=False)
    """Each class's red, green and blue in overlays."""
    channels: tuple[int, ...] | None = field(repr=False)
    """Those that were chosen for teaching, if not all."""
    sight: Sight = field(repr=False)
    perceptron: Perceptron = field(repr=False)

    @staticmethod
    def load(path: PathName) -> "Classifier":
        """Open a file that `save` wrote. It holds numbers and text, and no code."""
        try:
            return _of(*_read(path))
        except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
            raise SegmenterError(f"{path}: {error.strerror}") from error
        except _DAMAGE as error:
            raise SegmenterError(f"{path}: is not a classifier, or is damaged") from error

    def save(self, path: PathName) -> None:
        """Write one small file. An earlier classifier there is replaced, but no other file."""
        check_replaceable(path := Path(path))
        data, partial = io.BytesIO(), path.with_name(f".{uuid.uuid4().hex}.part")
        arrays: dict[str, Any] = self._arrays()
        np.savez(data, **arrays)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            try:
                partial.write_bytes(data.getvalue())
                partial.replace(path)
            finally:
                partial.unlink(missing_ok=True)
        except OSError as error:
            raise SegmenterError(f"{path}: cannot be written: {error.strerror}") from error

    def bare(self) -> "Classifier":
        """With no more than its file would hold."""
        return Classifier(*(getattr(self, one.name) for one in fields(Classifier)))

    def digest(self) -> str:
        """Changes whenever its results could."""
        contents = (array.tobytes() for _, array in sorted(self._arrays().items()))
        return hashlib.sha256(b"".join(contents)).hexdigest()[:16]

    @property
    def legend(self) -> dict[int, Color]:
        return dict(zip(self.numbers, self.colors, strict=True))

    def reading(self, options: Reading) -> Reading:
        """With the channels that were taught, unless others are given."""
        taught = {"channels": self.channels} if options["channels"] is None else {}
        return cast(Reading, {**options, **taught})

    def place_of(self, name: str | None) -> int:
        """A class's place in `names`."""
        if name not in self.names:
            given = "" if name is None else f", not {name!r}"
            raise OptionError(f"of must name the class to count: {', '.join(self.names)}{given}")
        return self.names.index(name)

    def _arrays(self) -> dict[str, np.ndarray]:
        sight, units = self.sight, self.sight.units
        classes = zip(self.numbers, self.names, self.colors, strict=True)
        header = {
            "format": FORMAT,
            "version": VERSION,
            "classes": [{"number": n, "name": name, "color": color} for n, name, color in classes],
            "channels": self.channels,
            "weights": sight.weights,
            "scale": sight.scale,
            "patch": sight.patch,
            "depth": asdict(units.depth),
        }
        return {
            "header": np.frombuffer(json.dumps(header).encode(), np.uint8),
            **{name: getattr(units, name) for name in _UNITS},
            **{name: getattr(self.perceptron, name) for name in _LAYERS},
            **self.perceptron.reads,
        }


def as_classifier(source: Classifier | PathName | None) -> Classifier:
    if isinstance(source, Classifier):
        return source
    if source is None:
        raise OptionError("give a classifier: the file of classes that teach wrote")
    if not isinstance(source, str | os.PathLike):
        raise OptionError(
            f"classifier must come from teach, or be the path of one, not {type(source).__name__}"
        )
    return Classifier.load(source)


def check_replaceable(path: Path) -> None:
    try:
        if path.exists() and (path.is_dir() or path.stat().st_size):
            _read(path)
    except _DAMAGE as error:
        raise SegmenterError(f"{path}: is in the way, and is not a classifier") from error


def _read(path: PathName) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > _MOST_BYTES:
            raise ValueError("too large")
    with np.load(path, allow_pickle=False) as archive:
        header = json.loads(bytes(archive["header"]))
        if header["format"] != FORMAT:
            raise ValueError("of another format")
        if header["version"] > VERSION:
            raise SegmenterError(f"{path}: was taught by a newer segmenter; upgrade this one")
        return header, {n: np.array(archive[n], np.float32, order="C") for n in archive}


def _of(header: dict[str, Any], arrays: dict[str, np.ndarray]) -> Classifier:
    """The compiled loops check no bounds, so every shape is checked here."""
    classes, channels = header["classes"], header["channels"]
    depth = header["depth"]
    depth = Depth(str(depth["dtype"]), *(float(depth[name]) for name in ("peak", "dark", "bright")))
    units = Units(depth, *(arrays[name] for name in _UNITS))
    sight = Sight(header["weights"], units, float(header["scale"]), int(header["patch"]))
    (count,), (hidden,) = units.low.shape, arrays["hidden_bias"].shape
    shapes = {name: (hidden, width) for name, width in sight.widths().items()}
    reads = {name: arrays[name] for name in shapes}
    shapes |= {"high": (count,), "answers": (len(classes), hidden), "bias": (len(classes),)}
    numbers = tuple(int(one["number"]) for one in classes)
    colors = [tuple(bytes(list(one["color"]))) for one in classes]
    if not (
        all(arrays[name].shape == shape for name, shape in shapes.items())
        and all(np.isfinite(array).all() for array in arrays.values())
        and sight.weights in ("learned", "deep", "color")
        and 0 < sight.scale <= 1
        and sight.patch in (16, 32)
        and 0 < numbers[0] <= numbers[-1] < 2**31
        and list(numbers) == sorted(set(numbers))
    ):
        raise ValueError("its parts do not fit together")
    return Classifier(
        tuple(str(one["name"]) for one in classes),
        numbers,
        tuple((red, green, blue) for red, green, blue in colors),
        channels and tuple(map(int, channels)),
        sight,
        Perceptron(reads, *(arrays[name] for name in _LAYERS)),
    )
