"""The weightings. Each says how alike the regions at the two ends of every edge are.

The table declares what each needs, and imports nothing heavy.
"""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from segmenter.errors import OptionError
from segmenter.options import BackboneOptions, GraphOptions

if TYPE_CHECKING:
    import numpy as np

    from segmenter.graph.regions import RegionGraph
    from segmenter.image.working import WorkingImage
    from segmenter.weights.affinity import Affinity

Team = tuple[tuple[str, float], ...]
"""Models by name, with their shares of the answer."""


@dataclass(frozen=True)
class Weighting:
    function: str
    """From an image, its graph and the options to an `Affinity`, as "module:function"."""
    reads: tuple[str, ...] = ()
    """The options that mean something to it, but not to every weighting."""
    weighs_pixels: bool = False
    """Whether it works with each pixel as a node."""
    quick_superpixels: bool = False
    """Whether its connected regions are as good on superpixels that were made in a hurry."""
    class_looks: str = "affinity:plain_looks"
    """The function that describes nodes for `graph="similar"`."""
    object_models: Team = ()
    """The networks that find a cut-out's object by themselves. With none, the graph does."""
    hint_models: Team = ()
    """The same for those that answer its hints."""
    backbone: str | None = None
    """The module whose `load` and `on_gpu` look after a large model that a run should share."""
    worker_bytes: float = 250e6
    """What an idle worker holds."""

    def weigh(
        self, image: "WorkingImage", graph: "RegionGraph", options: GraphOptions
    ) -> "Affinity":
        return _resolve(self.function)(image, graph, options)

    def looks(
        self, image: "WorkingImage", graph: "RegionGraph", affinity: "Affinity"
    ) -> "np.ndarray":
        return _resolve(self.class_looks)(image, graph, affinity)

    def load(self, options: BackboneOptions) -> None:
        if self.backbone:
            _resolve(self.backbone).load(options)

    def on_gpu(self, options: BackboneOptions) -> bool:
        return self.backbone is not None and _resolve(self.backbone).on_gpu(options)


WEIGHTINGS = {
    "gray": Weighting("gaussian:gray", reads=("sigma",), weighs_pixels=True),
    "color": Weighting("gaussian:color", reads=("sigma",), weighs_pixels=True),
    "learned": Weighting(
        "learned:learned",
        quick_superpixels=True,
        class_looks="things:looks_with_things",
        object_models=(("learned_object", 1),),
        hint_models=(("learned_hints", 1),),
    ),
    "deep": Weighting(
        "deep:deep",
        reads=("backbone", "device"),
        class_looks="things:looks_with_things",
        object_models=(("deep_object", 0.65), ("learned_object", 0.35)),
        hint_models=(("deep_hints", 0.65), ("learned_hints", 0.35)),
        backbone="backbone",
        worker_bytes=900e6,
    ),
}


def weighting_of(options: GraphOptions) -> Weighting:
    """The one that the options name, if the others suit it."""
    name = options["weights"]
    for asked, what, suited in (
        (options["sigma"], "sigma", [n for n, w in WEIGHTINGS.items() if "sigma" in w.reads]),
        (
            not options["superpixels"],
            "superpixels=0",
            [n for n, w in WEIGHTINGS.items() if w.weighs_pixels],
        ),
    ):
        if asked and name not in suited:
            raise OptionError(f"{what} needs {' or '.join(suited)} weights, not {name}")
    return WEIGHTINGS[name]


def _resolve(name: str) -> Any:
    return resolve_name(f"{__name__}.{name}")
