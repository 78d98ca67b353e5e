"""Correcting a result step by step, as the editor does."""

from segmenter.drafts.draft import Draft
from segmenter.drafts.objects import box, click, place
from segmenter.drafts.things import add, join, split, touched

__all__ = ["Draft", "add", "box", "click", "join", "place", "split", "touched"]
