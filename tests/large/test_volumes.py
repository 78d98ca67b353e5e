import logging
import pickle
from pathlib import Path

import numpy as np
import pandas
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image
from skimage import measure

import segmenter
from segmenter import OptionError, SegmenterError
from segmenter.batch.evaluation import evaluate_files
from segmenter.editor.desk import Desk
from segmenter.labels.pieces import Pieces
from segmenter.labels.scores import object_scores
from tests.large.made import balls, lit, ome_zarr

PERFECT = {"f1": 1, "count_error": 0}
VOXEL = "0.5x0.5x1um"


def imagej(path, array, axes="ZYX"):
    notes = {"axes": axes, "spacing": 1.0, "unit": "um"}
    tifffile.imwrite(path, array, imagej=True, resolution=(2, 2), metadata=notes)
    return path


@pytest.mark.parametrize("aspect", [1, 2, 4])
@pytest.mark.parametrize("is_stated", [True, False])
def test_balls_that_touch_are_counted_apart(aspect, is_stated):
    image, truth = balls(aspect)
    size = f"1x1x{aspect}um" if is_stated else None
    assert (
        object_scores(segmenter.count(image, volume=True, pixel_size=size).labels, truth) == PERFECT
    )


def test_two_slices_noise_and_nothing():
    image, truth = balls()
    thin = segmenter.count(image[16:18], volume=True, diameter=24)
    assert thin.labels[:, 70, [40, 63]].all()
    assert len(np.unique(thin.labels[:, 70, [40, 63]])) == 2
    for blank, mask in ((lit(0 * truth), None), (0 * image, None), (image, 0 * truth)):
        result = segmenter.count(blank, mask=mask, volume=True)
        assert (result.k, result.labels.shape) == (0, truth.shape)
        assert len(segmenter.save(result, "out", "labels,overlay,table", overwrite=True)) == 4
        assert segmenter.segment(blank, mask=mask, volume=True).k == (mask is None)


def test_the_table_agrees_with_regionprops():
    image, _ = balls()
    result = segmenter.count(imagej("a.tif", image), volume=True)
    table = pandas.DataFrame(pickle.loads(pickle.dumps(result)).table())
    sizes = measure.regionprops(result.labels, spacing=(1, 0.5, 0.5))
    for row, true, size in zip(
        table.itertuples(), measure.regionprops(result.labels, image), sizes, strict=True
    ):
        assert (row.z0, row.y0, row.x0, row.z1, row.y1, row.x1) == true.bbox
        assert (row.centroid_z, row.centroid_y, row.centroid_x) == pytest.approx(true.centroid)
        assert (row.volume, row.mean_0) == pytest.approx((true.area, true.intensity_mean))
        assert table["volume_µm3"][row.Index] == size.area
        assert table["diameter_µm"][row.Index] == pytest.approx(size.equivalent_diameter_area)
    assert table["diameter_µm"].tolist() == pytest.approx([12] * 5, abs=1)
    assert result.masks().shape == (5, *image.shape)
    assert result.overlay().shape == (*image.shape, 3)


def test_masks_and_filters():
    image, truth = balls()
    assert segmenter.count(image, mask=np.tri(100, 120, 25), volume=True).k == 4
    upper = np.broadcast_to(np.arange(36)[:, None, None] < 9, truth.shape).astype(np.uint8)
    assert segmenter.count(image, mask=imagej("m.tif", upper), volume=True).k == 1
    assert segmenter.count(image[8:], volume=True, exclude_edge=True).k == 4
    assert segmenter.count(image, volume=True, min_area=9000).k == 0
    with pytest.raises(SegmenterError, match=r"mask: has 7 slices, but image has 36"):
        segmenter.count(image, mask=truth[:7], volume=True)


@pytest.mark.parametrize(
    "options", [{}, {"k": 3, "weights": "color"}, {"k": 3, "graph": "similar"}]
)
def test_segments_hold_through_the_slices(options):
    truth = np.select([balls()[1] == 1, balls()[1] == 5], [1, 2])
    image = lit(truth) - (truth == 2) * np.uint8(70)
    result = segmenter.segment(image, volume=True, pixel_size=VOXEL, **options)
    assert result.k == 3
    assert object_scores(result.labels - 1, truth) == PERFECT


def test_a_step_from_one_slice_to_the_next_is_a_boundary():
    truth = np.zeros((8, 60, 60), int)
    truth[5:] = 1
    assert np.array_equal(segmenter.segment(lit(truth, 0), volume=True).labels, truth + 1)


def test_classes_gain_from_neighbouring_slices():
    truth = 1 + (balls(1)[1] > 0)
    image = (
        (60 * truth + np.random.default_rng(0).normal(0, 25, truth.shape)).clip(0, 255).astype("u1")
    )
    taught = segmenter.teach(image[32], truth[32], names=["ground", "ball"])
    result = segmenter.classify(image, taught, volume=True)
    alone = np.stack([segmenter.classify(one, taught).labels for one in image])
    assert np.mean(result.labels != truth) < np.mean(alone != truth) < 0.02
    assert np.array_equal(result.probabilities().argmax(0) + 1, result.labels)
    segmenter.save(result, "out", "table")
    assert pandas.read_csv("out/summary.csv").fraction_ball[0] == pytest.approx(
        np.mean(truth == 2), 0.1
    )
    assert segmenter.count(image, classifier=taught, of="ball", volume=True).k == 5


@pytest.mark.parametrize("kind", ["imagej", "ome", "zarr"])
def test_time_and_depth_stay_apart(kind):
    image, truth = balls()
    series = np.stack([image, lit(truth * (truth < 3))])
    if kind == "ome":  # with depth as the slower axis
        sizes = {"PhysicalSizeX": 0.5, "PhysicalSizeZ": 1000, "PhysicalSizeZUnit": "nm"}
        tifffile.imwrite(
            path := "a.tif", series.swapaxes(0, 1), ome=True, metadata={"axes": "ZTYX", **sizes}
        )
    elif kind == "zarr":
        path = ome_zarr("a.zarr", series, "tzyx", [1, 1, 0.5, 0.5])
    else:
        path = imagej("a.tif", series, "TZYX")
    items = segmenter.count_folder(path, "out", volume=True, jobs=1)
    assert [(one.name, one.frame, one.k) for one in items] == [("a_0000", 0, 5), ("a_0001", 1, 2)]
    with tifffile.TiffFile("out/labels/a_0001.tif") as file:
        assert (file.series[0].axes, file.pages[0].resolution) == ("ZYX", (2, 2))
        assert (file.imagej_metadata["spacing"], file.imagej_metadata["unit"]) == (
            pytest.approx(1),
            "um",
        )
        wanted = segmenter.count(series, volume=True, frame=1, pixel_size=VOXEL).labels
        assert np.array_equal(file.asarray(), wanted)
    assert pandas.read_csv("out/summary.csv")["median_volume_µm3"].tolist() == pytest.approx(
        [900] * 2, 0.2
    )
    assert {one.status for one in segmenter.count_folder(path, "out", volume=True)} == {"unchanged"}


def test_plain_pages_and_animations_are_slices_of_no_known_spacing(caplog):
    first, *rest = map(Image.fromarray, balls()[0])
    for path in ("a.tif", "a.gif"):
        first.save(path, save_all=True, append_images=rest)
        result = segmenter.count(path, volume=True, pixel_size="2um")
        assert object_scores(result.labels, balls()[1]) == PERFECT
        assert "volume_µm3" not in result.table()
        assert f"{path}: the spacing of its slices is not known" in caplog.text


def test_slices_or_channels_are_not_guessed_in_silence(caplog):
    narrow = balls(1)[0][:, :, 15:47]
    tifffile.imwrite("narrow.tif", narrow)
    with caplog.at_level(logging.WARNING):
        segmenter.count(narrow, channel_axis=-1)
        assert not caplog.text
        for source in (narrow, "narrow.tif"):
            assert segmenter.count(source).labels.ndim == 2
            assert segmenter.count(source, volume=True).labels.shape == narrow.shape
    assert caplog.text.count("is taken for one image with 32 channels") == 2
    for shape, options, cause in (
        ((9, 60, 60), {}, "not clearly one image.*volume=True"),
        ((60, 60, 3), {"volume": True}, "one slice with channels"),
        ((2, 9, 60, 60), {"volume": True}, "not clearly one volume"),
        ((60, 60), {"volume": True}, r"is not \(Z, H, W\)"),
        ((9, 60, 60), {"volume": True, "max_pixels": 9999}, "voxels is over the limit of 9,999"),
    ):
        with pytest.raises(SegmenterError, match=cause):
            segmenter.count(np.zeros(shape), **options)


def test_what_is_only_for_flat_images_is_refused_and_spoils_nothing():
    path = imagej("a.tif", balls()[0])
    with pytest.raises(OptionError, match="coco is for 2-D images; a volume can save labels"):
        segmenter.count_folder(path, "out", volume=True, save="labels,coco")
    with pytest.raises(OptionError, match="marks are for 2-D images"):
        segmenter.segment(path, marks=balls()[1], volume=True)
    segmenter.count_folder(path, "out", volume=True)
    with pytest.raises(SegmenterError, match="out: holds volumes"):
        Desk([path], "out", {})
    assert [file.name for file in Path("out/labels").iterdir()] == ["a.tif"]


@given(arrays(np.int32, array_shapes(min_dims=3, max_dims=3), elements=st.integers(-1, 1)))
def test_pieces_in_depth_are_those_of_scikit_image(labels):
    pieces = Pieces.of(labels)
    ours = pieces.paint(np.arange(len(pieces.label)), np.empty_like(labels))
    assert np.array_equal(ours + 1, measure.label(labels + 2, connectivity=1))


def test_evaluate_scores_stacks_as_volumes():
    image, truth = balls()
    segmenter.count_folder(imagej("a.tif", image), "out", volume=True)
    tifffile.imwrite("truth.tif", np.uint16(truth * (truth != 2)))
    _, scores, errors = evaluate_files(Path("out/labels/a.tif"), Path("truth.tif"))
    assert (scores["f1"], errors) == (pytest.approx(8 / 9), [])


@pytest.mark.parametrize(("place", "channel_axis"), [(3, None), (3, -1), (1, 1), (0, 0)])
def test_a_saved_array_with_channels(place, channel_axis):
    image, truth = balls()
    tifffile.imwrite("a.tif", np.stack([image, image // 3], place), photometric="minisblack")
    result = segmenter.count("a.tif", volume=True, channel_axis=channel_axis)
    assert object_scores(result.labels, truth) == PERFECT
    assert result.table()["mean_0"] == pytest.approx(3 * result.table()["mean_1"], abs=3)


def test_unnamed_and_misnamed_axes_are_pointed_out(caplog):
    image, _ = balls()
    tifffile.imwrite("times.tif", np.stack([image, image]))
    tifffile.imwrite("channels.tif", image, imagej=True)
    tifffile.imwrite("four.tif", image[14:18], photometric="rgb", planarconfig="separate")
    for path, options, depth, remark in (
        ("times.tif", {"frame": 1}, 36, "its axes are taken for time and depth"),
        ("channels.tif", {}, 36, "its 36 channels are taken for slices"),
        ("four.tif", {}, 4, "its 4 channels are taken for slices"),
    ):
        assert segmenter.count(path, volume=True, **options).labels.shape == (depth, 100, 120)
        assert f"{path}: {remark}" in caplog.text
    tifffile.imwrite("a.tif", np.stack([image, image], 1))
    with pytest.raises(SegmenterError, match="whether its axis of 2 is depth or channels"):
        segmenter.count("a.tif", volume=True, frame=0)


@pytest.mark.parametrize(
    "notes",
    [
        {"axes": "TYX", "unit": "um"},
        {"axes": "ZYX", "unit": "cm"},
        {"axes": "ZYX", "unit": "cm", "spacing": 5},
    ],
)
def test_a_spacing_is_not_invented_and_an_absurd_one_does_no_harm(notes):
    image, truth = balls()
    tifffile.imwrite("a.tif", image, imagej=True, resolution=(2000, 2000), metadata=notes)
    result = segmenter.count("a.tif", volume=True)
    assert object_scores(result.labels, truth) == PERFECT
    assert result.stack.spacing == notes.get("spacing")


def test_a_mask_that_follows_the_things():
    image, truth = balls()
    result = segmenter.count(image, mask=truth > 1, volume=True)
    assert object_scores(result.labels, truth * (truth > 1)) == PERFECT
