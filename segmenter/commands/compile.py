"""`segmenter compile`."""

from itertools import product
from tempfile import TemporaryDirectory

import click

from segmenter.export import KINDS
from segmenter.jobs import JOBS
from segmenter.options import declared


@click.command("compile", short_help="Compile every loop now, as for a container image.")
def compile_ahead() -> None:
    """Compile every loop now, so that no later run has to."""
    import numpy as np

    from segmenter.batch.api import save
    from segmenter.drafts import Draft
    from segmenter.jobs.count import count
    from segmenter.jobs.cutout import cutout
    from segmenter.jobs.segment import segment
    from segmenter.jobs.teach import teach
    from segmenter.labels.tiled import TiledLabels, packed
    from segmenter.labels.windows import whole
    from segmenter.spectral import cluster_points

    # Loops are compiled for each type of sample, and some run only on an image that is shrunk.
    y, x = np.ogrid[:400, :500]
    disc = np.hypot(y - 200, x - 250) < 100
    scene = np.where(disc[..., None], [200, 60, 40], [20, 40, 90])
    marks = np.where(disc, 1, 2) * (y == 200) * (x % 50 > 9)
    classifier = teach(scene, marks)
    for job, dtype in product(JOBS.values(), (np.uint8, np.uint16, np.float32)):
        marked = {"marks": marks} if "marks" in declared(job.files) else {}
        for hints in ({}, {"mask": ~((y < 9) & (x < 9)), "min_area": 9} | marked):
            needed = {"classifier": classifier} if job.name == "classify" else {}
            result = job.function(scene.astype(dtype), **hints, **needed)
            with TemporaryDirectory() as folder:
                save(result, folder, list(KINDS))
    for dtype in (np.uint8, np.uint16, np.float32):
        large = scene.repeat(2, axis=0).repeat(2, axis=1).astype(dtype)
        cutout(large, boxes=[(250, 150, 750, 650)], points=[(500, 400, 2)]).rgba(background="red")
    stack = np.stack([scene[::4, ::4]] * 8)
    count(stack, volume=True, diameter=50)
    segment(stack, volume=True)
    tiles = TiledLabels(
        disc.shape, whole(disc.shape)[None], [packed(disc)], [np.arange(2, dtype=np.int32)]
    )
    for dtype in (np.uint8, np.uint16, np.int32):
        tiles.within(tiles.cores[0], dtype=dtype)
    Draft.blank(disc.shape).painted([(9, 9)], 3)
    teach(scene, k=2)
    count(scene, classifier=classifier, of="class_1")
    segment(scene[::4, ::4], graph="similar")
    segment(scene[::4, ::4], weights="color", superpixels=0)
    cluster_points(np.random.default_rng(0).random((500, 2)), 3)
