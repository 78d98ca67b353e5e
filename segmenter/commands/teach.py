"""`segmenter teach`."""

from typing import TYPE_CHECKING, Any

import click

from segmenter.batch.teaching import TeachFolderOptions, teach_folder
from segmenter.commands.messages import say
from segmenter.commands.parameters import GroupedCommand, options_of, with_values

if TYPE_CHECKING:
    from segmenter.jobs.teach import Taught

_WORST_IMAGES = 3
_GOOD = 0.95


@click.command(
    cls=GroupedCommand,
    params=list(options_of((TeachFolderOptions,), {"names": "With commas between."})),
    short_help="Teach classes from strokes on a few images.",
)
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@click.option("-o", "--output", metavar="FILE", required=True, help="The classifier to write.")
def teach(inputs: tuple[str, ...], output: str, **options: Any) -> None:
    """Teach classes from strokes on a few images, or with -k from the images alone.

    An INPUT is an image file or a folder of them. Images that have no marks are skipped.
    """
    given = with_values(options)
    if "names" in given:
        given["names"] = [name.strip() for text in given["names"] for name in text.split(",")]
    taught = teach_folder(inputs, output, **given)
    images = "1 image" if len(taught.images) == 1 else f"{len(taught.images)} images"
    say(f"{len(taught.names)} classes from {images}: {output}")
    _describe(taught, is_marked="marks" in given)


def _describe(taught: "Taught", is_marked: bool) -> None:
    from segmenter.reading.paints import name_of_color

    review, width = taught.review() if is_marked else None, max(map(len, taught.names))
    for number, name, color in zip(taught.numbers, taught.names, taught.colors, strict=True):
        line = f"{number:>4} {name:<{width}}  {name_of_color(color):<7}"
        if review and (share := review.classes[name]) is None:
            line += "  too few strokes to leave one out"
        elif review and share is not None:
            line += f"  {share:4.0%} right on strokes left out"
            line += f", else mostly {review.mistaken_for[name]}" if share < _GOOD else ""
        say(line.rstrip())
    if review and len(review.images) > 1:
        worst = [
            f"{name} ({s:.0%} right)" for name, s in review.images[:_WORST_IMAGES] if s < _GOOD
        ]
        say(f"most in need of more strokes: {', '.join(worst) or 'none of these images'}")
