"""`--boxes`: files as people save them go in, and named objects come out."""

import json
import unicodedata
from pathlib import Path

import numpy as np
import pytest
import yaml
from PIL import Image
from pycocotools.coco import COCO

import segmenter
from segmenter import SegmenterError

pytestmark = [
    pytest.mark.usefixtures("in_process", "scene"),
    pytest.mark.filterwarnings("ignore::DeprecationWarning:pycocotools"),
]

NAMES = ["unused", "猫", "no"]
BOXES = [[20, 10, 60, 50], [100, 40, 140, 90]]
CLASSES = ["no", "猫"]
STEM = "trip/café"


@pytest.fixture
def scene():
    """Two blocks in one image, and a second image with no boxes."""
    pixels = np.full((100, 160, 3), 235, np.uint8)
    for (x0, y0, x1, y1), colour in zip(BOXES, [(200, 30, 30), (30, 60, 190)], strict=True):
        pixels[y0:y1, x0:x1] = colour
    Path("in/trip").mkdir(parents=True)
    Image.fromarray(pixels).save(f"in/{STEM}.png")
    Image.fromarray(pixels).save("in/plain.png")


def coco_rows(image_id=7):
    return [
        {"image_id": image_id, "category_id": 10 * NAMES.index(c), "bbox": [x, y, u - x, v - y]}
        for (x, y, u, v), c in zip(BOXES, CLASSES, strict=True)
    ]


def coco_document(name=f"{STEM}.png", width=160, height=100):
    crowd = {"image_id": 7, "category_id": 0, "bbox": [0, 0, 160, 100], "iscrowd": 1}
    return {
        "images": [{"id": 7, "file_name": name, "width": width, "height": height}],
        "categories": [{"id": 10 * n, "name": name} for n, name in enumerate(NAMES)][::-1],
        "annotations": [*coco_rows(), crowd],
    }


def as_json(document):
    return json.dumps(document, indent=1, ensure_ascii=False)


YOLO = "2 0.25 0.3 0.25 0.4\n1 0.75 0.65 0.25 0.5 0.93\n"
POLYGONS = "2 0.125 0.1 0.375 0.1 0.375 0.5\n1 0.625 0.4 0.875 0.4 0.875 0.9 0.7 0.8 0.93\n"
VOC = (
    '<?xml version="1.0"?>\n<annotation>\n<size><width>160</width><height>100</height></size>\n'
    + "".join(
        f"<object>\n<part><name>ear</name></part><name>{name}</name>\n<bndbox><xmin>{x + 1}</xmin>"
        f"<ymin>{y + 1}</ymin><xmax>{u}</xmax><ymax>{v}.0</ymax></bndbox></object>\n"
        for (x, y, u, v), name in zip(BOXES, CLASSES, strict=True)
    )
    + "</annotation>"
)
SHAPES = [
    {"label": "no", "shape_type": "circle", "points": [[40, 30], [40, 50]]},
    {"label": "猫", "shape_type": "rectangle", "points": [[140, 60], [100, 40]], "group_id": 1},
    {"label": "猫", "points": [[110, 70], [120, 90], [130, 70]], "group_id": 1},
    {"label": "tail", "shape_type": "point", "points": [[5, 5]]},
]
# The first file is given, or else the folder "boxes".
FORMATS = {
    "coco": {"all.json": as_json(coco_document())},
    "coco from windows": {"all.json": as_json(coco_document("D:\\set\\trip\\CAFÉ.JPG"))},
    "results": {"all.json": as_json(coco_rows()), "names.json": as_json(coco_document())},
    "yolo": {f"boxes/{STEM}.txt": YOLO, "boxes/classes.txt": "\n".join(NAMES)},
    "yolo polygons": {f"boxes/{STEM}.txt": POLYGONS, "data.yaml": "names:\n- unused\n- 猫\n- no"},
    "yolo pose": {
        "boxes/café.png.txt": YOLO.replace("\n", " 0.5 0.5 2 0.1 0.1 1\n"),
        "boxes/data.yaml": "kpt_shape: [2, 3]\nnames: {0: unused, 1: 猫, 2: no}",
    },
    "voc": {f"boxes/{unicodedata.normalize('NFD', STEM)}.xml": VOC, "boxes/._café.xml": "?"},
    "labelme": {f"boxes/{STEM}.json": as_json({"shapes": SHAPES, "imageWidth": 160})},
}
SAVED = {
    "clean": lambda text: text,
    "windows": lambda text: "\ufeff" + f"\n{text}\n".replace("\n", "\r\n\r\n"),
}


def written(files, saved=SAVED["clean"]):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(saved(text).encode())
    given = {"boxes": "all.json" if "all.json" in files else "boxes"}
    return given | ({"names_file": "names.json"} if "names.json" in files else {})


def cut(inputs="in", **options):
    return segmenter.cutout_folder(inputs, "out", **{"save": "labels,coco,yolo", **options})


def objects():
    coco = COCO("out/coco.json")
    return [(coco.cats[one["category_id"]]["name"], one["bbox"]) for one in coco.anns.values()]


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("form", FORMATS)
def test_every_format_gives_the_same_named_objects(form, saved, manifest):
    options = written(FORMATS[form], SAVED[saved])
    assert [(item.error, item.k) for item in cut(**options)] == [(None, 0), (None, 2)]
    assert [line["settings"]["boxes"] for line in manifest()] == [[], BOXES]
    names, found = zip(*objects(), strict=True)
    assert list(names) == CLASSES
    np.testing.assert_allclose(found, [[20, 10, 40, 40], [100, 40, 40, 50]], atol=1)
    assert Path("out/yolo/plain.txt").read_text() == ""
    listed = list(yaml.safe_load(Path("out/yolo/data.yaml").read_bytes())["names"].values())
    assert listed == (CLASSES if form in ("voc", "labelme") else NAMES)
    assert {item.status for item in cut(**options)} == {"unchanged"}


def test_classes_with_no_names_keep_their_numbers():
    cut(**written({f"boxes/{STEM}.txt": YOLO}))
    assert [line[0] for line in Path(f"out/yolo/{STEM}.txt").read_text().splitlines()] == ["2", "1"]


def test_results_find_an_image_that_is_named_by_its_id():
    Path("in/plain.png").rename("in/0007.png")
    assert [item.k for item in cut(**written({"all.json": as_json(coco_rows())}))] == [2, 0]
    assert [name for name, _ in objects()] == ["20", "10"]


def test_like_names_in_other_folders_get_their_own_boxes_only(draw):
    draw("in/other/café.png", "in/café.png", size=(160, 100))
    items = cut(**written(FORMATS["yolo"]))
    assert {item.name: item.k for item in items if item.k} == {STEM: 2}


def test_one_image_takes_any_one_file_and_may_have_no_boxes():
    written({"any.txt": YOLO, **FORMATS["coco"]})
    assert cut("in/plain.png", boxes="any.txt")[0].k == 2
    Path("in/plain.png").rename("in/trip/plain.png")
    assert cut("in/trip/plain.png", boxes="all.json")[0].k == 0


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"all.json": as_json(coco_document(width=320, height=200))}, "320 x 200.* 160 x 100"),
        ({"all.json": as_json(coco_document(width=100, height=160))}, "EXIF rotation"),
        ({"boxes/café.txt": "0 40 30 40 40"}, "café.txt: line 1 .* from 0 to 1"),
        ({"boxes/café.txt": "\n0 0,5 0,5 0,1 0,1"}, "line 2 .*0,5"),
        ({"boxes/café.txt": "0 0.5 0.5"}, "line 1 should be"),
        ({"boxes/café.txt": YOLO, "boxes/classes.txt": "a\nb"}, "class 2, but 2 are named"),
        ({"boxes/café.txt": YOLO, "boxes/café.xml": VOC}, "both match"),
        ({"boxes/café.xml": VOC[:200]}, "café.xml: is damaged"),
        ({"boxes/café.xml": VOC.replace("xmax>60", "xmax>600")}, "outside the image's 160 x 100"),
        ({"boxes/café.json": '{"shapes": [{"points": [[1, 1]]}]}'}, "'label' is missing"),
    ],
)
def test_a_wrong_entry_fails_its_image_with_the_cause(files, cause):
    plain, boxed = cut(**written(files))
    assert plain.status == "done"
    with pytest.raises(SegmenterError, match=f"^in/{STEM}.png: .*{cause}"):
        raise SegmenterError(boxed.error)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"all.json": as_json(coco_document("img_1.png"))}, "match no image.*'img_1.png'"),
        ({"all.json": as_json(coco_rows())}, "--names-file"),
        ({"boxes/all.json": as_json(coco_document())}, "if that is a COCO file"),
        ({"all.json": as_json(coco_document())[:99]}, "all.json: is damaged"),
        ({"all.json": "{}"}, "'annotations' is missing"),
    ],
)
def test_a_wrong_file_stops_the_run_before_it_writes(files, cause):
    with pytest.raises(SegmenterError, match=cause):
        cut(**written(files))
    assert not Path("out").exists()


def test_a_stray_name_beside_an_image_without_boxes_is_pointed_out(caplog):
    cut(**written({f"boxes/{STEM}.txt": YOLO, "boxes/plane.txt": YOLO}))
    assert "names no plain.png, but 'plane'" in caplog.text


def test_a_changed_box_redoes_its_image_only():
    options = written(FORMATS["yolo"])
    cut(**options)
    written({f"boxes/{STEM}.txt": YOLO.splitlines()[1]})
    assert [(item.status, item.k) for item in cut(**options)] == [("unchanged", 0), ("done", 1)]


def test_boxes_and_their_corrections_outlast_each_other():
    options = written(FORMATS["coco"])
    cut(**options)
    assert [item.status for item in cut()] == ["unchanged"] * 2
    cut(f"in/{STEM}.png", points=[(145, 60, 1)])
    for again in ({}, options):
        Path(f"out/labels/{STEM}.png").unlink()
        assert [item.k for item in cut(**again)] == [0, 2]
        assert Image.open(f"out/labels/{STEM}.png").getpixel((145, 60)) == 2
        assert [name for name, _ in objects()] == CLASSES
    cut(**options, overwrite=True)
    assert Image.open(f"out/labels/{STEM}.png").getpixel((145, 60)) == 0


def test_points_add_to_the_hints_so_far_and_a_repeat_adds_nothing(manifest):
    cut("in/plain.png", box=BOXES[0], classes=["cat"])
    first, second = (3, 3, 2), (120, 60, 1)
    runs = [[first], [second], [second], [first, second]]
    statuses = [cut("in/plain.png", points=points)[0].status for points in runs]
    assert statuses == ["done", "done", "unchanged", "unchanged"]
    cut("in/plain.png", classes=["dog"])
    [line] = manifest()
    assert (line["settings"]["box"], line["settings"]["points"]) == (
        BOXES[0],
        [[*first], [*second]],
    )
    assert [name for name, _ in objects()] == ["dog"]


def test_a_data_set_may_be_given_by_its_root():
    Path("set/images").mkdir(parents=True)
    Path("in/trip").rename("set/images/train")
    written({"set/labels/train/café.txt": YOLO.replace("0.93", "0.93 1"), "set/README.txt": "?"})
    assert [item.k for item in cut("set", boxes="set")] == [2]
    np.testing.assert_allclose(objects()[1][1], [100, 40, 40, 50], atol=1)


def test_a_category_names_every_box():
    cut(**written(FORMATS["coco"]), category="thing")
    assert [name for name, _ in objects()] == ["thing"] * 2


def test_the_file_of_boxes_is_never_replaced():
    cut(**written(FORMATS["coco"]))
    before = Path("out/coco.json").read_bytes()
    with pytest.raises(SegmenterError, match="is an input"):
        cut(boxes="out/coco.json", category="other", overwrite=True)
    assert Path("out/coco.json").read_bytes() == before


def test_exact_polygons_redo_only_the_polygons():
    Image.open("in/plain.png").rotate(20, fillcolor=(235,) * 3).save("in/plain.png")
    cut("in/plain.png", boxes=[(15, 25, 80, 90)])
    simple, made = Path("out/yolo/plain.txt").read_text(), Path("out/labels/plain.png").stat()
    cut("in/plain.png", exact_polygons=True)
    assert len(Path("out/yolo/plain.txt").read_text()) > 3 * len(simple)
    assert Path("out/labels/plain.png").stat().st_mtime_ns == made.st_mtime_ns


def test_an_image_with_no_marks_is_done_without_and_a_stray_file_is_pointed_out(caplog):
    Path("marks").mkdir()
    for name in ("plain", "cafe"):
        Image.fromarray(np.pad(np.ones((2, 2), np.uint8), [(0, 98), (0, 158)])).save(
            f"marks/{name}.png"
        )
    assert [item.status for item in cut(marks="marks")] == ["done"] * 2
    assert [Image.open(f"out/labels/{n}.png").getpixel((0, 0)) for n in ("plain", STEM)] == [1, 0]
    assert "cafe.png matches no image" in caplog.text


def test_a_start_is_kept_when_its_file_goes():
    Image.fromarray(np.tri(100, 160, dtype=np.uint8) * 255).save("start.png")
    cut("in/plain.png", start="start.png")
    Path("start.png").unlink()
    cut("in/plain.png", save="mask")
    assert np.array_equal(np.array(Image.open("out/mask/plain.png")) > 0, np.tri(100, 160) > 0)


def test_a_public_set_comes_out_with_its_objects_and_names(data):
    supervision = pytest.importorskip("supervision")
    folder = data / "objects/val"
    cut(folder / "images", boxes=folder / "objects.json", save="coco,yolo", report=False)
    given, ours = COCO(folder / "objects.json"), COCO("out/coco.json")
    yolo = supervision.DetectionDataset.from_yolo(
        str(folder / "images"), "out/yolo", "out/yolo/data.yaml", force_masks=True
    )
    coco = supervision.DetectionDataset.from_coco(str(folder / "images"), "out/coco.json")
    ids = {image["file_name"]: number for number, image in ours.imgs.items()}
    sizes = []
    for number, image in given.imgs.items():
        wanted = [
            given.cats[a["category_id"]]["name"]
            for a in given.imgToAnns[number]
            if not a["iscrowd"]
        ]
        found = ours.imgToAnns[ids[image["file_name"]]]
        assert [ours.cats[one["category_id"]]["name"] for one in found] == wanted
        path = str(folder / "images" / image["file_name"])
        for read in (coco, yolo):
            assert [read.classes[n] for n in read.annotations[path].class_id] == wanted
        for one, mask in zip(found, yolo.annotations[path].mask if found else (), strict=True):
            sizes.append(mask.sum() / ours.annToMask(one).sum())
    assert len(sizes) > 500 and np.median(sizes) == pytest.approx(1, abs=0.015)
