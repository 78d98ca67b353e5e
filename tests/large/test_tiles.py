import json
import pickle
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas
import pytest
import rasterio
import shapely
import tifffile
from PIL import Image
from rasterio.features import rasterize

import segmenter
from segmenter.jobs.tiles import scan
from segmenter.labels.scores import object_scores
from segmenter.result import Segmentation
from tests import drawn
from tests.batch.waiting import wait_until
from tests.large.made import field, lit, ome_zarr, tiled

PERFECT = {"f1": 1, "count_error": 0}
MAP = {"crs": "EPSG:3857", "transform": rasterio.Affine(50, 0, 1e6, 0, -50, 8e6)}

pytestmark = pytest.mark.usefixtures("small_tiles")


@pytest.fixture(scope="module")
def classifier():
    truth = drawn.patches(0, shape=(300, 300))
    return segmenter.teach(drawn.textured(truth), drawn.strokes(truth), names=["a", "b", "c"])


def as_map(path, image):
    shape = image.shape[::-1]
    with rasterio.open(path, "w", "GTiff", *shape, 1, dtype="uint8", tiled=True, **MAP) as file:
        file.write(image[None])
    return path


def assert_measured_as_a_whole(result, but=()):
    whole = Segmentation.of_things(result.picture, result.labels.copy(), result.confidence)
    ours, theirs = (pandas.DataFrame(one.table()) for one in (result, whole.named(result.classes)))
    pandas.testing.assert_frame_equal(*(t.drop(columns=list(but)) for t in (ours, theirs)))
    return ours, theirs


def test_each_thing_is_one_whatever_the_source_and_the_workers():
    image, truth = field()
    result = segmenter.count(tiled("a.tif", image))
    assert len(result.tiles.cores) >= 12
    assert object_scores(result.labels, truth) == PERFECT
    assert np.unique(result.labels).tolist() == list(range(result.k + 1))
    for source, workers in ((image, 1), ("a.tif", 5), (ome_zarr("a.zarr", image, "yx"), None)):
        assert np.array_equal(segmenter.count(source, workers=workers).labels, result.labels)
    rows = result.table()["centroid_y"]
    assert (np.diff(rows) > -20).all()  # in reading order


@pytest.mark.parametrize("diameters", [(8, 11), (50, 70)])
def test_the_resolution_is_that_which_the_things_need(diameters):
    image, truth = field((900, 1400), 2 * diameters[1], diameters)
    assert object_scores(segmenter.count(image).labels, truth)["f1"] > 0.995


def test_a_large_thing_on_a_corner_of_tiles_stays_whole():
    truth = field(rows=200)[1].copy()
    cores = segmenter.count(tiled("a.tif", lit(truth))).tiles.cores
    y, x = np.ogrid[:1100, :1300]
    row, column = cores[-1, 0]
    truth[np.hypot(y - row - 9, x - column + 14) < 42] = 9999
    assert object_scores(segmenter.count(lit(truth)).labels, truth) == PERFECT


@pytest.mark.parametrize("rows", [40, 1])
def test_empty_tiles_stay_empty(rows):
    image, truth = field(rows=rows)
    result = segmenter.count(tiled("a.tif", image))
    assert object_scores(result.labels, truth) == PERFECT
    assert len(segmenter.save(result, "out", "labels,overlay,table,geojson")) == 5


def test_the_table_the_filters_and_a_mask():
    image, truth = field()
    inside = np.tri(*truth.shape, 300, dtype=bool)
    Image.fromarray(inside).save("mask.png")
    result = segmenter.count(as_map("a.tif", image), mask=tiled("mask.tif", inside))
    assert np.array_equal(segmenter.count("a.tif", mask="mask.png").labels, result.labels)
    assert result.counted_pixels == inside.sum() and not result.labels[~inside].any()
    table, _ = assert_measured_as_a_whole(result)
    some = segmenter.count("a.tif", mask=inside, exclude_edge=True, min_area=250, max_area=330)
    assert 0 < some.k == (table.area.between(250, 330) & ~table.touches_edge).sum()
    assert_measured_as_a_whole(some)


def test_the_outputs_of_a_map_open_in_gdal():
    image, _ = field((2100, 700))
    [item] = segmenter.count_folder(as_map("a.tif", image), "out", save="labels,overlay,table,mask")
    labels = segmenter.count(image).labels
    with rasterio.open("out/labels/a.tif") as file:
        assert (file.crs, file.transform) == tuple(MAP.values())
        assert (file.overviews(1), file.block_shapes) == ([4], [(512, 512)])
        assert np.array_equal(file.read(1), labels)
    assert np.array_equal(tifffile.imread("out/labels/a.tif", level=1), labels[::4, ::4])
    assert np.array_equal(Image.open("out/mask/a.png"), 255 * (labels > 0))
    assert Image.open("out/overlay/a.jpg").size == (140, 420)
    assert item.k == len(pandas.read_csv("out/table.csv")) == labels.max()
    assert segmenter.count_folder("a.tif", "out")[0].status == "unchanged"


def test_a_slide_keeps_its_scale_and_its_outlines_are_whole():
    tiled("a.ome.tif", field()[0], metadata={"PhysicalSizeX": 0.25, "PhysicalSizeY": 0.25})
    result = pickle.loads(pickle.dumps(segmenter.count("a.ome.tif").named("cell")))
    paths = segmenter.save(result, "out", "labels,tiff,geojson")
    assert not {"labels", "picture"} & vars(result).keys()
    assert paths[0].read_bytes() == paths[1].read_bytes()
    assert 'PhysicalSizeX="0.25"' in tifffile.TiffFile(paths[0]).ome_metadata
    features = json.loads(paths[2].read_text())["features"]
    shapes = [(shapely.geometry.shape(f["geometry"]), f["properties"]["label"]) for f in features]
    assert len(shapes) == result.k
    assert np.array_equal(rasterize(shapes, result.labels.shape), result.labels)


def test_classes_have_no_seams(classifier, monkeypatch):
    truth = drawn.patches(5, shape=(900, 1100))
    image = drawn.textured(truth, 5)
    result = segmenter.classify(tiled("a.tif", image), classifier)
    held = segmenter.classify(image, classifier, workers=1)
    assert np.array_equal(held.labels, result.labels)
    assert np.array_equal(held.probabilities(), result.probabilities())
    steps = np.abs(np.diff(held.probabilities(), axis=2)).mean((0, 1))
    seams = np.unique(result.tiles.cores[:, 0, 1])[1:] - 1
    assert (
        len(seams) >= 3 and steps[seams].mean() < 1.15 * steps[np.r_[seams - 1, seams + 1]].mean()
    )
    ours, theirs = assert_measured_as_a_whole(result, but=("perimeter", "circularity", "solidity"))
    assert np.allclose(ours.perimeter, theirs.perimeter, rtol=0.01)
    monkeypatch.setattr(scan, "LARGE_PIXELS", 10**9)
    whole = segmenter.classify(image, classifier)
    assert np.mean(result.labels == truth) > np.mean(whole.labels == truth) - 0.015
    assert np.allclose(result.confidence, whole.confidence, atol=0.03)


def test_counting_one_class():
    gray, truth = field()
    is_red = (truth % 2 == 1)[..., None]
    image = (gray[..., None] * np.where(is_red, (1, 0.3, 0.3), (0.3, 1, 0.3))).astype(np.uint8)
    marks = np.where(truth, 2 - truth % 2, 3)[:200, :200]
    taught = segmenter.teach(image[:200, :200], marks, names=["red", "green", "ground"])
    result = segmenter.count(tiled("a.tif", image), classifier=taught, of="red")
    assert object_scores(result.labels, truth * (truth % 2)) == PERFECT
    assert set(result.classes) == {"red"}


def test_dask_gives_the_same_files(classifier):
    distributed = pytest.importorskip("distributed")
    Path("in").mkdir()
    as_map("in/a.tif", field()[0])
    Image.fromarray(field()[0][:99, :99]).save("in/b.png")
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        for name, run, own in (
            ("count", segmenter.count_folder, {}),
            ("classify", segmenter.classify_folder, {"classifier": classifier}),
        ):
            run("in", f"local/{name}", jobs=1, **own)
            with distributed.get_task_stream(client) as tasks:
                run("in", f"dask/{name}", scheduler=cluster.scheduler_address, **own)
            assert len(tasks.data) > 12
            for path in ("labels/a.tif", "labels/b.png", "overlay/a.jpg", "table.csv"):
                assert (
                    Path("dask", name, path).read_bytes() == Path("local", name, path).read_bytes()
                )


def test_a_killed_run_leaves_no_part_of_an_output():
    """Of a real slide, killed while its labels are being written."""
    patch = field((1024, 1024), rows=80)[0]
    tiles = iter([patch] + [np.zeros_like(patch)] * 48)
    tiled("a.tif", tiles, shape=(7168, 7168), dtype="u1", tile=patch.shape)
    script = """
import pathlib, time, segmenter
from segmenter.export.formats import pyramid
def stall(*_):
    pathlib.Path("writing").touch()
    time.sleep(99)
pyramid._compressed = stall
segmenter.count_folder("a.tif", "out", save="overlay,labels")
"""
    process = subprocess.Popen([sys.executable, "-c", script])
    wait_until(lambda: Path("writing").exists() or process.poll() is not None, 120)
    process.kill()
    assert process.wait() == -signal.SIGKILL
    assert {path.name for path in Path("out").iterdir()} == {".segmenter", "manifest.jsonl"}
    subprocess.run([sys.executable, "-m", "segmenter", "count", "a.tif", "-o", "out"], check=True)
    assert tifffile.imread("out/labels/a.tif").max() == field((1024, 1024), rows=80)[1].max()
    assert not Path("out/.segmenter/staging").exists()
