"""Each kind of work in Chromium, checked in the files that it leaves."""

import base64
import csv
import io
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from filelock import FileLock
from PIL import Image
from playwright.sync_api import expect
from pycocotools import mask as coco_mask
from scipy.ndimage import binary_erosion, distance_transform_edt

import segmenter
from benchmarks.browser import PATIENCE, Server, Tab
from segmenter.labels.scores import mask_iou
from tests.drawn import row_of

COFFEE, CUP, SAUCER = (600, 400), [(170, 16), (411, 305)], [(70, 60), (484, 391)]

expect.set_options(timeout=PATIENCE)


@pytest.fixture
def edit(browser):
    """Start the editor, or with `server` open one more tab. No page may fail or look elsewhere."""
    tabs, servers, asked = [], [], []

    def edit(job=None, server=None, **context):
        servers.append(server := server or Server("in", "-o", "out"))
        tabs.append(tab := Tab(browser, "about:blank", **context))
        tab.page.on("request", lambda request: asked.append(request.url))
        tab.page.goto(server.address + (f"#job={job}" if job else ""))
        tab.server = server
        return tab

    yield edit
    for tab in tabs:
        tab.page.close()
    for server in servers:
        server.stop()
    assert [error for tab in tabs for error in tab.errors] == []
    assert asked and all(url.startswith(tuple(s.address for s in servers)) for url in asked)


def canvas(tab, name):
    """Its RGBA at the middle of each of the image's pixels."""
    url = tab.page.evaluate(f"document.querySelector('#{name}').toDataURL()")
    pixels = np.asarray(Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))))
    stage = tab.page.locator("#stage").bounding_box()
    first, last = tab.on_screen((0, 0)), tab.on_screen(np.subtract(tab.size, 1))
    x, y = (np.linspace(first[n], last[n], tab.size[n]) - stage["xy"[n]] for n in (0, 1))
    return pixels[np.ix_(y.astype(int), x.astype(int))]


def assert_shows(tab, mask):
    """But for the outline, which is drawn beside it."""
    shown = canvas(tab, "under")[..., 3] > 0
    assert shown[mask].all() and not shown[binary_erosion(~mask, np.ones((5, 5)))].any()


def annotations():
    coco = json.loads(Path("out/coco.json").read_text())
    names = {category["id"]: category["name"] for category in coco["categories"]}
    [image] = [one["id"] for one in coco["images"] if one["file_name"] == "coffee.jpg"]
    own = [one for one in coco["annotations"] if one["image_id"] == image]
    return {names[one["category_id"]]: coco_mask.decode(one["segmentation"]) > 0 for one in own}


def summary(column):
    with Path("out/summary.csv").open() as file:
        return [float(row[column]) for row in csv.DictReader(file)]


def test_the_gallery_fills_itself_and_puts_doubtful_and_unchecked_results_first(photos, edit):
    markup = "<img src=x onerror=alert(1)>#?%41&'\".png"
    Image.new("L", (40, 30)).save(f"in/{markup}")
    Path("in/broken.png").touch()
    tab = edit()
    page, names = tab.page, tab.page.locator("figcaption b")
    expect(page.locator("#welcome > h2")).to_contain_text("4 images")
    assert not Path("out").exists()
    page.get_by_role("link", name="Objects").click()
    doubt = {
        name: segmenter.cutout(f"in/{name}").confidence[0] for name in ("cat.jpg", "coffee.jpg")
    }
    first, second = sorted(doubt, key=doubt.get)
    expect(page.get_by_text("0 of 4 checked")).to_be_visible()
    expect(names).to_have_text(["broken.png", markup, first, second])
    assert {path.stem for path in Path("out/cutout").iterdir()} == {"cat", "coffee", markup[:-4]}

    page.locator("figure", has_text=first).get_by_role("checkbox").check()
    expect(page.get_by_text("1 of 4 checked")).to_be_visible()
    page.reload()
    expect(names).to_have_text(["broken.png", markup, second, first])
    page.select_option("#show", "checked")
    expect(names).to_have_text([first])
    assert "Exported 1 image" in tab.export("yolo", scope="checked")
    assert [path.stem for path in Path("out/yolo").glob("*.txt")] == [first[:-4]]
    page.select_option("#show", "failed")
    tab.choose("Review")
    expect(page.locator("#trouble")).to_contain_text("broken.png")


def test_objects_are_labelled_corrected_and_exported_as_they_show(photos, edit, read):
    name = '<b>cup</b>, "=1"'
    tab = edit("cutout")
    tab.open("coffee.jpg", COFFEE)
    tab.drag(*CUP)
    tab.add_class(name)
    tab.drag(*SAUCER)
    tab.add_class("plate")
    tab.click((365, 265), "right")
    tab.press("b")
    tab.drag((20, 20), (60, 20))
    tab.press("e")
    tab.click((290, 140))
    tab.press("Control+z")
    assert canvas(tab, "under")[140, 290, 3]
    tab.press("Control+Shift+z")
    tab.choose("Rename plate")
    tab.page.keyboard.type("saucer\n")
    expect(tab.page.locator("#objects .name")).to_have_text([f"1  {name}", "2  saucer"])

    assert "Exported 2 images" in tab.export("coco", "labels")
    labels, masks = read("out/labels/coffee.png"), annotations()
    assert_shows(tab, labels > 0)
    assert [*masks] == [name, "saucer"]
    assert np.array_equal(masks[name], labels == 1) and np.array_equal(masks["saucer"], labels == 2)
    assert (
        mask_iou(labels == 1, segmenter.cutout("in/coffee.jpg", box=(170, 16, 412, 306)).labels > 0)
        > 0.95
    )
    assert [labels[place] for place in ((250, 130), (265, 365), (20, 40), (140, 290))] == [
        2,
        0,
        2,
        0,
    ]

    tab.press("c")
    tab.choose("Black")
    cutout = read("out/cutout/coffee.png") / 255
    gaps = canvas(tab, "ground")[..., :3] / 255 - cutout[..., :3] * cutout[..., 3:]
    assert np.abs(gaps).mean() < 0.01

    tab.press("Delete")
    assert tab.server.stop() == 0
    assert [*annotations()] == [name]
    assert np.array_equal(read("out/mask/coffee.png") > 0, labels == 1)


def test_a_reload_a_second_tab_a_killed_server_and_a_later_run_lose_nothing(photos, edit, read):
    first = edit("cutout")
    first.open("coffee.jpg", COFFEE)
    second = edit("cutout", first.server)
    second.open("coffee.jpg", COFFEE)
    second.page.route("**/api/status", lambda route: None)  # so that it lags behind
    first.drag(*CUP)
    second.press("n", "b")
    second.drag((20, 20), (60, 20))
    expect(first.page.locator("#objects li")).to_have_count(2)
    first.page.reload()
    expect(first.page.locator("#objects li")).to_have_count(2)
    first.rest()
    first.press("n", "b")
    first.drag((20, 380), (60, 380))
    first.server.kill()
    expect(first.page.locator("#stopped")).to_be_visible()

    segmenter.cutout_folder("in", "out", save="labels", jobs=1)
    labels = read("out/labels/coffee.png")
    assert (labels[140, 290], labels[20, 40], labels[380, 40]) == (1, 2, 3)
    assert_shows(first, labels > 0)
    later = edit()
    later.open("coffee.jpg", COFFEE)
    later.press("Control+z")
    assert_shows(later, (labels == 1) | (labels == 2))


def test_regions_are_recut_and_picked_as_an_object(photos, edit, read):
    tab = edit("segment")
    tab.open("coffee.jpg", COFFEE)
    start = tab.page.inner_text("#total")
    slider = tab.page.get_by_label("Number of regions").bounding_box()
    tab.page.mouse.move(slider["x"] + slider["width"] * 0.9, slider["y"] + slider["height"] / 2)
    tab.page.mouse.down()
    tab.page.mouse.move(slider["x"] + slider["width"] * 0.3, slider["y"], steps=8)
    tab.page.mouse.up()
    tab.rest()
    assert tab.page.inner_text("#total") != start
    tab.press("Control+z")
    assert tab.page.inner_text("#total") == start
    tab.page.get_by_label("Number of regions").fill("6")
    tab.press("]")
    expect(tab.page.locator("#total")).to_have_text("7 regions")
    for point in ((290, 140), (130, 250), (560, 350), (560, 350)):
        tab.click(point)
    tab.press("m")
    expect(tab.page.locator("#objects li")).to_have_count(1)
    tab.server.stop()
    regions = segmenter.segment("in/coffee.jpg", k=7).labels
    assert np.array_equal(read("out/labels/coffee.png"), regions)
    picked = np.isin(regions, regions[[140, 250], [290, 130]])
    assert np.array_equal(read("out/mask/coffee.png") > 0, picked)
    assert [item.k for item in segmenter.segment_folder("in", "out", k=3, jobs=1)] == [3, 7]


def test_a_count_is_mended(cells, edit, read):
    tab = edit("count")
    tab.open("6.png", (300, 120))
    total = tab.page.locator("#total")
    for key, change, count in (
        ("a", lambda: tab.click((25, 30), "right"), 5),
        ("d", lambda: tab.drag((70, 41), (115, 52)), 3),
        ("a", lambda: tab.click((115, 52)), 4),
        ("s", lambda: tab.drag((250, 60), (250, 110)), 5),
        ("j", lambda: tab.drag((160, 63), (205, 74)), 4),
    ):
        tab.press(key)
        change()
        assert total.inner_text() == f"{count} things"
    tab.press("Enter")
    tab.server.stop()
    labels = read("out/labels/6.png")
    assert labels[30, 25] == labels[41, 70] == 0 < labels[52, 115]
    assert labels[63, 160] == labels[74, 205] > 0 < labels[85, 245] != labels[85, 255] > 0
    assert summary("count") == [5, 4]


def test_classes_are_taught_applied_and_cancelled(fields, edit, read):
    tab = edit("classify")
    tab.open("0.png", (200, 160))
    for number, name in enumerate(("soil", "crop", "straw"), 1):
        tab.add_class(name)
        y, x = np.unravel_index(
            distance_transform_edt(np.pad(fields[0] == number, 1)).argmax(), (162, 202)
        )
        tab.drag((x - 9, y), (x + 9, y))
    expect(tab.page.locator("#shares li span:not(.swatch)")).to_have_text(["soil", "crop", "straw"])
    tab.press("ArrowRight")
    expect(tab.page.locator("#name")).to_have_text("1.png")
    tab.rest()
    shares = [float(text[:-1]) / 100 for text in tab.page.locator("#shares b").all_inner_texts()]

    with FileLock("out/.segmenter/lock"):  # as a command would hold it
        tab.choose("Save and apply to all")
        expect(tab.page.locator("#task")).to_contain_text("Waiting for another run")
        tab.choose("Cancel")
    assert "Cancelled after 0 of 3" in tab.finish()
    assert not Path("out/labels").exists()
    tab.choose("Save and apply to all")
    assert "Exported 3 images" in tab.finish()
    assert np.mean(read("out/labels/2.png") == fields[2]) > 0.95
    assert summary("fraction_crop")[1] == pytest.approx(shares[1], abs=0.001)

    taught = segmenter.teach_folder("in", marks="out")
    assert taught.digest() == segmenter.Classifier.load("out/editor.classes").digest()
    items = segmenter.classify_folder("in", "out", classifier=taught)
    assert {item.status for item in items} == {"unchanged"}


def test_zooming_reaches_every_pixel_of_a_large_photo(edit):
    stripes = np.zeros((2100, 4200), np.uint8)
    stripes[:, ::2] = 255
    Image.fromarray(stripes).save("in/large.png")
    shutil.copy("in/large.png", "in/next.png")
    tab = edit("classify", color_scheme="dark")
    with tab.page.expect_response("**/1.0/photo"):  # before it is asked for
        tab.open("large.png", (4200, 2100))
    tab.add_class("a")
    middle = """() => {
      const canvas = document.querySelector("#ground");
      const row = canvas.getContext("2d").getImageData(canvas.width / 2, 300, 60, 1).data;
      const reds = row.filter((_, place) => place % 4 === 0);
      return Math.max(...reds) - Math.min(...reds);
    }"""
    assert tab.page.evaluate(middle) < 100
    tab.page.mouse.move(*tab.on_screen((3000, 700)))
    for _ in range(7):
        tab.page.mouse.wheel(0, -200)
    tab.page.wait_for_function(f"() => ({middle})() === 255")
    tab.press("f", "?")
    expect(tab.page.locator("#help")).to_contain_text("Larger brush")


def test_input_that_does_not_wait_for_answers_goes_where_it_was_meant(cells, edit):
    tab = edit("cutout&sort=name")
    tab.open("5.png", (300, 120))
    keys, places = tab.page.keyboard, [tab.on_screen(disc[:2]) for disc in row_of(3)]
    keys.press("Delete")
    for place in places:
        keys.press("n")
        tab.page.mouse.click(*place)
    tab.page.get_by_label("New class").fill("disc")
    for key in ("Enter", "Enter"):
        keys.press(key)
    expect(tab.page.locator("#name")).to_have_text("6.png")
    tab.rest()
    tab.page.get_by_role("link", name="Regions").click()
    expect(tab.page.locator("#total")).to_be_visible()
    tab.rest()
    k = int(tab.page.inner_text("#total").split()[0])
    for key in ("]", "]", "]", "]", "ArrowLeft"):
        keys.press(key)
    tab.rest()
    tab.server.stop()
    usual = segmenter.segment("in/5.png").k
    assert [item.k for item in segmenter.segment_folder("in", "out", jobs=1)] == [usual, k + 4]
    segmenter.cutout_folder("in", "out", save="table", jobs=1)
    with Path("out/table.csv").open() as file:
        classes = [(row["image"], row["class"]) for row in csv.DictReader(file)]
    assert classes[:3] == [("5.png", "object"), ("5.png", "object"), ("5.png", "disc")]
    assert ("6.png", "disc") not in classes


def test_the_page_follows_commands_and_keeps_their_finishing(cells, edit):
    segmenter.cutout_folder("in", "out", format="jpeg", size=50, jobs=1)
    segmenter.count_folder("in", "out", min_area=400, jobs=1)
    tab = edit("cutout")
    expect(tab.page.locator("figure")).to_have_count(2)
    tab.export("cutout")
    assert [Image.open(path).size for path in Path("out/cutout").glob("*.jpg")] == [(50, 50)] * 2
    tab.page.get_by_role("link", name="Counts").click()
    tab.open("6.png", (300, 120))
    expect(tab.page.locator("#total")).to_have_text("3 things")
    segmenter.count_folder("in", "out", jobs=1)
    expect(tab.page.locator("#total")).to_have_text("6 things")
