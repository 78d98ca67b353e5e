"""The whole command beside the scikit-image script: python -m benchmarks.start_up DATA"""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks import datasets
from benchmarks.interfaces import command, python
from benchmarks.timing import print_table


def main() -> None:
    script = Path(__file__).with_name("recipe.py")
    paths = sorted(datasets.arguments(__doc__).data.glob("bsds500/val/images/*"))[::5]
    with TemporaryDirectory() as scratch:
        pairs = [
            (python(script, path, Path(scratch, "a.png"))[0], command("segment", path)[0])
            for path in [paths[0], *paths]
        ]
        first, _ = command("segment", paths[0], NUMBA_CACHE_DIR=scratch)
    theirs, ours = np.mean(pairs[1:], axis=0).tolist()
    print_table(
        ["The recipe as a script, s", "`segmenter segment`, s", "Ratio", "The first run, s"],
        [[f"{figure:.2f}" for figure in (theirs, ours, theirs / ours, first)]],
    )


if __name__ == "__main__":
    main()
