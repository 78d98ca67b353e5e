"""The page, in headless Chromium."""

import json
import re
from dataclasses import replace
from datetime import date
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

import numpy as np
import pytest
from PIL import Image

import segmenter
from benchmarks.browser import Tab
from segmenter.batch.manifest import read_records
from segmenter.batch.report import report_page
from tests.drawn import discs

pytestmark = pytest.mark.usefixtures("in_process")


@pytest.fixture
def browse(browser):
    tabs = []

    def browse(**context):
        tabs.append(Tab(browser, Path("out/report.html").absolute().as_uri(), **context))
        return tabs[-1].page

    yield browse
    for tab in tabs:
        tab.page.close()
        assert tab.errors == []


def names(page):
    return page.locator("figcaption b").all_text_contents()


def linked(page, selector):
    links = page.eval_on_selector_all(selector, "all => all.map((a) => [a.textContent, a.href])")
    return [(text, Path(url2pathname(urlparse(href).path))) for text, href in links]


def test_failures_come_first_names_stay_text_and_the_controls_work(draw, segment, browse):
    markup = "<img src=x onerror=document.title=1>#?%41&'\".png"
    draw("in/a10.png", "in/a2.png", f"in/{markup}")
    Image.new("L", (30, 60)).save("in/flat.png")
    Path("in/z<").mkdir()
    Path("in/z</script><b>.png").touch()
    segment(k=None)
    page = browse()
    assert page.title() == "in · segmenter report"
    assert page.inner_text("h1").startswith(f"in · segmenter segment · {date.today()}")
    assert page.inner_text("#total") == "5 images, 1 failed"
    assert names(page) == ["z</script><b>.png", markup, "a2.png", "a10.png", "flat.png"]
    page.wait_for_function("[...document.images].every((image) => image.naturalWidth)")
    assert page.evaluate("[...document.images].map((i) => i.naturalWidth)") == [128, 128, 128, 60]
    assert [path.is_file() for _, path in linked(page, ".frame")] == [True] * 5

    def shift():
        image, window = (page.locator(one).first.bounding_box() for one in ("img", ".window"))
        return (image["x"] - window["x"]) / window["width"]

    page.focus("#sort")
    page.keyboard.press("o")
    assert shift() == pytest.approx(-1, abs=0.01)
    page.click("h1")
    page.keyboard.press("o")
    assert shift() == 0
    page.select_option("#sort", "fewest")
    assert names(page)[:2] == ["z</script><b>.png", "flat.png"]


def test_the_filter_finds_names_as_they_are_typed_or_pasted(draw, segment, browse):
    composed, decomposed = "caf\u00e9", "cafe\u0301"
    draw("in/a.png", "in/b.png", f"in/{composed}1.png", f"in/{decomposed}2.png")
    segment()
    page = browse()
    for text in (
        "in/a.png",
        "./in/A.png",
        "a.png ",
        "in\\a.png",
        f'"{Path("in/a.png").absolute()}"',
    ):
        page.fill("#filter", text)
        assert names(page) == ["a.png"], text
    for text in (composed, decomposed):
        page.fill("#filter", text)
        assert len(names(page)) == 2
    page.fill("#filter", "other/a.png")
    assert page.inner_text(".grid") == "No matches"


def test_a_card_links_to_the_photo_and_to_every_output(draw, segment, browse):
    draw("in/a.png", "in/b.png")
    segment(save="labels,coco,masks,voc,table")
    links = dict(linked(browse(), "figure:first-child .links a"))
    assert links["photo"] == Path("in/a.png").absolute()
    assert links["labels"] == Path("out/labels/a.png").absolute()
    assert {"coco.json", "masks", "SegmentationClass", "table.csv", "summary.csv"} < links.keys()
    assert all(path.exists() for path in links.values())


def test_the_paths_of_bad_results_can_be_copied_also_after_a_reload(draw, segment, browse):
    draw("in/a.png", "in/b.png", "in/trip/c d.png")
    segment()
    page = browse(permissions=["clipboard-read", "clipboard-write"])
    for place in (0, 2):
        page.get_by_role("checkbox", name="bad").nth(place).check()
    page.reload()
    page.get_by_role("button", name="Copy 2 paths").click()
    page.get_by_role("button", name="Copied").wait_for()
    assert page.evaluate("navigator.clipboard.readText()") == "in/a.png\nin/trip/c d.png"
    page.select_option("#show", "bad")
    assert names(page) == ["a.png", "trip/c d.png"]


def test_cards_fill_the_width_of_a_phone(draw, segment, browse):
    draw("in/a.png", "in/b.png")
    segment()
    page = browse(viewport={"width": 375, "height": 700})
    last = page.locator("figure").last.bounding_box()
    assert last["x"] + last["width"] == pytest.approx(375 - 16, abs=1)
    assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_cut_outs_open_with_the_least_confident_first(samples, browse):
    Path("in").mkdir()
    for name in ("astronaut.jpg", "coffee.jpg", "rocket.jpg"):
        Path("in", name).write_bytes((samples / name).read_bytes())
    Image.new("L", (60, 60)).save("in/nothing.png")
    items = sorted(segmenter.cutout_folder("in", "out"), key=lambda item: item.confidence or 0)
    assert items[0].k == 0
    assert names(browse()) == [item.source.name for item in items]


def test_ten_thousand_images_come_in_pages_that_survive_a_reload_and_back(draw, segment, browse):
    draw("in/a.png", "in/b.png")
    segment()
    _, record = next(read_records(Path("out/manifest.jsonl")))
    records = (replace(record, source=f"{number}.png") for number in range(10_000))
    text = b"".join(report_page(records, "segment", [], Path("out")))
    assert len(text) < 3e6 and not re.search(rb"https?:", text)
    Path("out/report.html").write_bytes(text)
    page = browse()
    page.select_option("#sort", "slowest")
    page.fill("#filter", "0.png")
    page.locator(".grid + .pager").get_by_label("Next page").click()
    expected = [f"{number}.png" for number in range(2000, 4000, 10)]
    assert names(page) == expected
    page.reload()
    assert names(page) == expected
    with page.expect_navigation():
        page.get_by_role("link", name="labels").first.click()
    page.go_back()
    assert names(page) == expected
    assert (page.input_value("#sort"), page.input_value("#filter")) == ("slowest", "0.png")


def test_a_thumbnail_is_the_photo_beside_its_overlay(draw, segment):
    draw("in/a.png", "in/b.png", size=(1000, 750))
    segment()
    pair = np.asarray(Image.open("out/thumbnails/segment/a.jpg"), float)
    photo, overlay = (
        np.asarray(Image.open(path).resize((256, 192)))
        for path in ("in/a.png", "out/overlay/a.jpg")
    )
    assert np.median(abs(pair[:, :256] - photo)) < 3
    assert np.median(abs(pair[:, 256:] - overlay)) < 3 < np.median(abs(pair[:, 256:] - photo))


@pytest.mark.parametrize("options", [{"inputs": "in/a.png"}, {"report": False}])
def test_no_report_for_one_image_or_on_request(draw, segment, options):
    draw("in/a.png", "in/b.png")
    segment(**options)
    written = {path.name for path in Path("out").iterdir()}
    assert written == {"labels", "overlay", "manifest.jsonl", ".segmenter"}


def cards():
    page = Path("out/report.html").read_text()
    data = json.loads(re.search(r'application/json">(.*?)</script>', page, re.DOTALL)[1])
    return {image["name"]: image for image in data["images"]}, data["settings"]


@pytest.mark.parametrize("redone", [["a.png"], ["a.png", "b.png"]])
def test_it_shows_the_whole_folder_after_part_is_redone(draw, segment, redone):
    draw("in/a.png", "in/b.png", "in/c.png")
    segment()
    before = Path("out/thumbnails/segment/a.jpg").read_bytes()
    segment([f"in/{name}" for name in redone], k=5)
    images, settings = cards()
    expected = {name: 5 if name in redone else 3 for name in ("a.png", "b.png", "c.png")}
    assert {name: image["k"] for name, image in images.items()} == expected
    assert Path("out", images["a.png"]["thumbnail"]).read_bytes() != before
    assert "k" not in settings and settings["weights"] == "color"


def test_results_saved_by_themselves_join_it(draw, segment, browse):
    draw("in/a.png", "in/b.png", "alone.png")
    segment("alone.png")
    segment()
    segmenter.save(segmenter.segment("in/a.png", k=6, weights="color"), "out")
    page = browse()
    sources = [image.get_attribute("src") for image in page.locator("img").all()]
    assert sources == ["overlay/a.jpg", "overlay/alone.jpg", "thumbnails/segment/b.jpg"]
    assert page.locator("figcaption small").first.inner_text().startswith("6 segments")


def test_the_least_confident_can_come_first(draw, browse):
    draw(*(f"in/{number}.png" for number in range(5)))
    items = segmenter.cutout_folder("in", "out", boxes=[(5, 5, 40, 30), (30, 20, 60, 45)])
    expected = [item.source.name for item in sorted(items, key=lambda item: item.confidence)]
    assert expected != sorted(expected)
    page = browse()
    page.select_option("#sort", "doubt")
    assert names(page) == expected


def test_counts_are_shown_with_a_histogram_of_the_images_in_view(browse):
    Path("in").mkdir()
    Image.fromarray(discs([(50, 60, 15.3), (100, 60, 15.3)])[0]).save("in/small.png")
    Image.fromarray(discs([(150, 60, 61.3)])[0]).save("in/large.png")
    segmenter.count_folder("in", "out")
    page = browse()

    def chart():
        bars = [bar for bar in page.locator(".bars div").all() if bar.is_visible()]
        return [page.inner_text("h2"), *(bar.get_attribute("title") for bar in bars)]

    both, captions = chart(), page.locator("figcaption").all_text_contents()
    page.fill("#filter", "large")
    one = chart()
    assert both[0] == "3 things in 2 images, by diameter in pixels"
    assert one == ["1 thing in 1 image, by diameter in pixels", "1 thing of 59 to 64 pixels"]
    assert sum(int(title.split()[0]) for title in both[1:]) == 3
    assert captions[1].startswith("small.png2 things")
