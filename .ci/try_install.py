"""Use an installed segmenter on each kind of file: try_install.py PHOTO [--extras]"""

import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import numpy as np
import pillow_heif
import pyproj
import tifffile
import zarr
from PIL import Image

import segmenter
from segmenter.labels.scores import region_scores


def try_editor(command: list) -> None:
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as editor:
        try:
            address, opener = editor.stdout.readline().strip(), build_opener(ProxyHandler({}))
            for file in ("", "editor/page/main.js", "batch/page/gallery.css"):
                assert opener.open(address + file).read()
            stroke = b'{"action": "paint", "path": [[5, 5]], "size": 3, "label": null}'
            headers = {"Content-Type": "application/json"}
            answer = opener.open(Request(f"{address}api/cutout/0.0", stroke, headers)).read()
            assert b'"can_undo": true' in answer
        finally:
            editor.terminate()
    assert editor.returncode == 0


def try_large(folder: Path, program: Path) -> None:
    """A slide as a GeoTIFF, and a volume as OME-Zarr."""
    z, y, x = np.ogrid[:20, :90, :90]
    ball = np.uint8(200) * ((z - 10) ** 2 + (y - 45) ** 2 + (x - 45) ** 2 < 80)
    slide = np.pad(np.tile(ball[10], (4, 4)), ((0, 6800), (0, 6800)))
    tifffile.imwrite(folder / "slide.tif", slide, tile=(256, 256), compression="zlib")
    (folder / "slide.tfw").write_text("10\n0\n0\n-10\n500000\n5000000\n")
    group = zarr.open_group(folder / "ball.zarr")
    group.create_array("0", data=ball)
    group.attrs["multiscales"] = [{"axes": [*"zyx"], "datasets": [{"path": "0"}]}]
    for name, flags, count in (("slide.tif", [], 16), ("ball.zarr", ["--volume"], 1)):
        subprocess.run(
            [program, "count", folder / name, "-o", folder / "large", *flags], check=True
        )
        assert tifffile.imread(folder / "large/labels" / f"{Path(name).stem}.tif").max() == count


def main(folder: Path, photo: str, extras: bool) -> None:
    inputs, output = folder / "in", folder / "out"
    inputs.mkdir()
    image = Image.open(photo)
    image.save(inputs / "jpeg.jpg", quality=95)
    pillow_heif.from_pillow(image).save(inputs / "heic.heic", quality=95)
    image.save(inputs / "map.tif")
    (inputs / "map.tfw").write_text("10\n0\n0\n-10\n500000\n5000000\n")
    (inputs / "map.prj").write_text(pyproj.CRS(32633).to_wkt())

    program = Path(sys.executable).with_name("segmenter")
    subprocess.run([program, "compile"], check=True)
    compiled = set(Path(segmenter.__file__).parent.rglob("*.nbc"))
    subprocess.run([program, "teach", inputs, "-k", "2", "-o", folder / "two"], check=True)
    for command in (
        ["segment", "--save", "overlay,regions,geojson,tiff"],
        ["cutout"],
        ["count"],
        ["classify", "--classifier", folder / "two", "--save", "overlay,probability"],
    ):
        subprocess.run([program, *command, inputs, "-o", output], check=True)
    try_large(folder, program)
    try_editor([program, "edit", inputs, "-o", output, "--no-browser"])
    assert compiled and compiled == set(Path(segmenter.__file__).parent.rglob("*.nbc"))
    assert "longitude" in (output / "regions/map.csv").read_text()
    for name in ("jpeg.jpg", "heic.heic"):
        pixels = segmenter.segment(inputs / name).picture.display
        assert np.abs(pixels - np.asarray(image, float)).mean() < 3, name

    if extras:
        from distributed import LocalCluster

        options = {"processes": False, "n_workers": 1, "dashboard_address": "127.0.0.1:0"}
        with LocalCluster(**options, host="127.0.0.1", protocol="tcp") as cluster:
            address = cluster.scheduler_address
            [item] = segmenter.segment_folder(photo, output, weights="deep", scheduler=address)
        assert item.status == "done", item.error
        deep = np.asarray(Image.open(item.outputs["labels"][0]))
        assert region_scores(deep, segmenter.segment(photo).labels).covering > 0.4


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), sys.argv[1], "--extras" in sys.argv)
