"""The editor in the browser: a local server here, and its front end in `page`."""

from typing import Annotated, Literal

from segmenter.batch.request import PatternOptions
from segmenter.options import BackboneOptions, Option, ReadOptions


class EditOptions(BackboneOptions, ReadOptions, PatternOptions, total=False):
    weights: Annotated[
        Literal["learned", "deep", "color"],
        Option("learned", "The models behind objects, regions and classes. color uses none."),
    ]
