from segmenter.image.picture import Picture

__all__ = ["Picture"]
