"""`segmenter evaluate`."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from segmenter.commands.messages import say

if TYPE_CHECKING:
    from segmenter.batch.evaluation import Row

_SCORES = "covering", "pri", "vi", "iou", "truths", "f1", "count_error", "within_10", "class_iou"


@click.command(short_help="Score labels or masks against truths.")
@click.argument("predictions", type=Path)
@click.argument("truth", type=Path)
@click.option("--json", "as_json", is_flag=True, help="Print JSON, not a table.")
def evaluate(predictions: Path, truth: Path, as_json: bool) -> None:
    """Score labels against truths: as regions, masks, counted objects and classes.

    PREDICTIONS is a label image or mask, or a folder of them. TRUTH is a true one, or a folder
    with ID.png or ID_1.png, ID_2.png, ...
    """
    from segmenter.batch.evaluation import evaluate_files

    images, overall, errors = evaluate_files(predictions, truth)
    if as_json:
        print(json.dumps({"images": images, "overall": overall, "errors": errors}, indent=2))
    elif overall:
        _print_table([*images.items(), ("overall", overall)])
        if len(by_class := overall.get("iou_by_class", {})) > 1:
            print("IoU by class:", ", ".join(f"{n}: {iou:.4f}" for n, iou in by_class.items()))
    for error in errors:
        say(f"error: {error}")
    sys.exit(1 if errors else 0)


def _print_table(rows: list[tuple[str, "Row"]]) -> None:
    columns = [column for column in _SCORES if column in rows[-1][1]]
    names = [name if name.isprintable() else ascii(name) for name, _ in rows]
    width = max(map(len, names))
    print("image".ljust(width), *(column.rjust(11) for column in columns))
    for name, (_, row) in zip(names, rows, strict=True):
        cells = [_cell(row.get(column)) for column in columns]
        print(name.ljust(width), *(cell.rjust(11) for cell in cells))


def _cell(score: float | None) -> str:
    return "-" if score is None else f"{score:.4f}" if isinstance(score, float) else str(score)
