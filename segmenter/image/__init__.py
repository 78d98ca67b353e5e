"""The picture, and its normalisation."""

from segmenter.image.picture import Picture

__all__ = ["Picture"]
