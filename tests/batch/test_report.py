"""The page, in headless Chromium."""

import html
import json
import os
import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import segmenter
from segmenter.batch.manifest import read_records
from segmenter.batch.report import report_page
from tests.drawn import discs

pytestmark = pytest.mark.usefixtures("in_process")

# Runs once the page has loaded, and leaves its answer where --dump-dom shows it.
PROBE = """<script>onload = async () => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const names = () => all("figcaption").map((caption) => caption.firstChild.data);
  const choose = (id, value, event) => {
    Object.assign(document.getElementById(id), { value }).dispatchEvent(new Event(event));
  };
  const answer = await (async () => { %s })();
  document.body.replaceChildren(Object.assign(document.createElement("output"),
    { textContent: JSON.stringify(answer) }));
}</script>"""


@pytest.fixture
def browse(tmp_path):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("Chromium is not installed")

    def browse(script):
        page = Path("out/probe.html")
        page.write_bytes(Path("out/report.html").read_bytes() + (PROBE % script).encode())
        command = [chromium, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run"]
        command += ["--disable-background-networking", "--disable-component-update"]
        command += ["--disable-sync", f"--user-data-dir={tmp_path / 'profile'}"]
        command += ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
        command += ["--virtual-time-budget=10000", "--dump-dom", page.absolute().as_uri()]
        dom = subprocess.run(command, capture_output=True, text=True, timeout=90).stdout
        return json.loads(html.unescape(re.search("<output>(.*)</output>", dom)[1]))

    return browse


def test_failures_come_first_names_stay_text_and_the_controls_work(draw, segment, browse):
    markup = "<img src=x onerror=document.title=1>#?%41&'\".png"
    draw("in/a10.png", "in/a2.png", f"in/{markup}")
    Image.new("L", (30, 60)).save("in/flat.png")
    Path("in/z<").mkdir()
    Path("in/z</script><b>.png").touch()
    segment(k=None)
    seen = browse("""
      while (all(".window").some((half) => !half.style.width)) {
        await new Promise((resolve) => setTimeout(resolve, 10));
      }
      const shift = () => all("img")[0].getBoundingClientRect().x
        - all(".window")[0].getBoundingClientRect().x;
      const seen = { title: document.title, heading: all("h1")[0].textContent, byName: names() };
      seen.widths = all("img").map((image) => image.naturalWidth);
      seen.links = all("a").map((link) => decodeURIComponent(link.pathname).split("/out/")[1]);
      seen.shifts = [shift()];
      document.getElementById("overlay").click();
      seen.shifts.push(shift());
      choose("sort", "fewest", "change");
      seen.byFewest = names();
      choose("filter", "A1", "input");
      return { ...seen, filtered: names() };
    """)
    assert (seen["title"], seen["heading"]) == ("segmenter report", "5 images, 1 failed")
    assert seen["byName"] == ["z</script><b>.png", markup, "a2.png", "a10.png", "flat.png"]
    assert seen["widths"] == [128, 128, 128, 60]
    assert [Path("out", link).is_file() for link in seen["links"]] == [True] * 4
    assert seen["shifts"] == [-64, 0]
    assert seen["byFewest"][:2] == ["z</script><b>.png", "flat.png"]
    assert seen["filtered"] == ["a10.png"]


def test_cut_outs_open_with_the_least_confident_first(samples, browse):
    Path("in").mkdir()
    for name in ("astronaut.jpg", "coffee.jpg", "rocket.jpg"):
        Path("in", name).write_bytes((samples / name).read_bytes())
    Image.new("L", (60, 60)).save("in/nothing.png")
    items = sorted(segmenter.cutout_folder("in", "out"), key=lambda item: item.confidence or 0)
    assert items[0].k == 0
    assert browse("return names();") == [item.source.name for item in items]


def test_ten_thousand_images_are_drawn_a_page_at_a_time(draw, segment, browse):
    draw("in/a.png", "in/b.png")
    segment()
    _, record = next(read_records(Path("out/manifest.jsonl")))
    records = (replace(record, source=f"{number}.png") for number in range(10_000))
    page = b"".join(report_page(records, "segment", []))
    assert len(page) < 2e6 and not re.search(rb"https?:", page)
    Path("out/report.html").write_bytes(page)
    seen = browse('document.getElementById("next").click(); return names();')
    assert seen == [f"{number}.png" for number in range(200, 400)]


def test_a_thumbnail_is_the_photo_beside_its_overlay(draw, segment):
    draw("in/a.png", "in/b.png", size=(1000, 750))
    segment()
    pair = np.asarray(Image.open("out/thumbnails/segment/a.jpg"), float)
    photo, overlay = (
        np.asarray(Image.open(path).resize((200, 150)))
        for path in ("in/a.png", "out/overlay/a.jpg")
    )
    assert np.median(abs(pair[:, :200] - photo)) < 3
    assert np.median(abs(pair[:, 200:] - overlay)) < 3 < np.median(abs(pair[:, 200:] - photo))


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
    seen = browse("""return all("figure").map((figure) =>
      [figure.querySelector("img").getAttribute("src"), figure.querySelector("small").textContent]);
    """)
    assert seen[0] == ["overlay/a.jpg", "6 segments"]
    assert [source for source, _ in seen[1:]] == ["overlay/alone.jpg", "thumbnails/segment/b.jpg"]


def test_the_least_confident_can_come_first(draw, browse):
    draw(*(f"in/{number}.png" for number in range(5)))
    items = segmenter.cutout_folder("in", "out", boxes=[(5, 5, 40, 30), (30, 20, 60, 45)])
    expected = [item.source.name for item in sorted(items, key=lambda item: item.confidence)]
    assert expected != sorted(expected)
    assert browse('choose("sort", "doubt", "change"); return names();') == expected


def test_counts_are_shown_with_a_histogram_of_the_images_in_view(browse):
    Path("in").mkdir()
    Image.fromarray(discs([(50, 60, 15.3), (100, 60, 15.3)])[0]).save("in/small.png")
    Image.fromarray(discs([(150, 60, 61.3)])[0]).save("in/large.png")
    segmenter.count_folder("in", "out")
    both, one, captions = browse("""
      const bars = () => all(".bars div").filter((bar) => bar.offsetHeight).map((bar) => bar.title);
      const chart = () => [all("h2")[0].textContent, ...bars()];
      const [both, captions] = [chart(), all("figcaption").map((caption) => caption.textContent)];
      choose("filter", "large", "input");
      return [both, chart(), captions];
    """)
    assert both[0] == "3 things in 2 images, by diameter in pixels"
    assert one == ["1 thing in 1 image, by diameter in pixels", "1 thing of 59 to 64 pixels"]
    assert sum(int(title.split()[0]) for title in both[1:]) == 3
    assert captions[1].startswith("small.png2 things")
