"""PIL images, and the formats whose header or pixels Pillow reads."""

from abc import abstractmethod
from contextlib import suppress
from typing import Any

import numpy as np
from PIL import ExifTags, Image, ImageFile

from segmenter.reading.formats.decoder import Decoder
from segmenter.reading.orientation import upright_size
from segmenter.reading.raster import Raster, gray_or_rgb
from segmenter.reading.resolution import size_from_dpi


class PillowDecoder(Decoder):
    def read_header(self) -> list[tuple[int, int]]:
        self.file.seek(0)
        self.image = self.open()
        size = upright_size(*self.image.size, orientation_of(self.image.info))
        return [size] * pillow_frames(self.image)

    @abstractmethod
    def open(self) -> ImageFile.ImageFile:
        """Use the format's own class: `Image.open` applies Pillow's process-wide pixel limit."""

    def decode(self, frame: int) -> Raster:
        if frame < self.image.tell():
            self.read_header()
        self.image.seek(frame)
        return pillow_raster(self.image)


class Gif(PillowDecoder):
    gdal_driver = "GIF"

    def open(self) -> ImageFile.ImageFile:
        from PIL.GifImagePlugin import GifImageFile

        self.require_written(0, self.length, pixels=0)
        self.file.seek(0)
        return GifImageFile(self.file)


class Bmp(PillowDecoder):
    gdal_driver: str | None = "BMP"

    def open(self) -> ImageFile.ImageFile:
        from PIL.BmpImagePlugin import BmpImageFile

        return BmpImageFile(self.file)

    def decode(self, frame: int) -> Raster:
        codec, _, start, arguments = self.image.tile[0]
        if codec == "raw" and isinstance(arguments, tuple):
            row_bytes = arguments[1]
            self.require(start + row_bytes * self.image.height - 3)  # the last padding may lack
        return super().decode(frame)


class Dib(Bmp):
    """A bitmap without the file header."""

    gdal_driver = None

    def open(self) -> ImageFile.ImageFile:
        from PIL.BmpImagePlugin import DibImageFile

        return DibImageFile(self.file)


def pillow_frames(image: Image.Image) -> int:
    # The further pictures in a phone's JPEG are previews, depth maps and gain maps.
    return 1 if image.format == "MPO" else getattr(image, "n_frames", 1)


def pillow_raster(image: Image.Image) -> Raster:
    image.load()
    fields = metadata(image.info, lossy=image.format in ("JPEG", "MPO"))
    if image.format == "TIFF":
        fields["orientation"] = 1  # Pillow turns these as it loads them
    if image.mode in ("P", "PA"):
        fields["alpha"] = "straight" if image.mode == "PA" else None
        indices = np.atleast_3d(np.asarray(image))
        return Raster(indices, "palette", palette=_palette(image), **fields)
    if image.mode == "CMYK":
        return Raster(np.asarray(image), "cmyk", **fields)
    if image.mode == "LAB":
        return Raster(unsigned_lab(np.asarray(image)), "lab", **fields)
    if image.mode in ("YCbCr", "HSV", "RGBX"):
        image = image.convert("RGB")
    elif image.mode in ("1", "L", "RGB") and "transparency" in image.info:
        image = image.convert("RGBA" if image.mode == "RGB" else "LA")
    elif image.mode in ("La", "RGBa"):
        fields["alpha"] = "premultiplied"
    return gray_or_rgb(np.asarray(image), **fields)


def metadata(info: dict[Any, Any], **fields: Any) -> dict[str, Any]:
    """The fields of a `Raster` that Pillow's `info` holds, and any others given."""
    dpi: tuple[float, float] | None = info.get("dpi")
    return {
        "orientation": orientation_of(info),
        "icc_profile": info.get("icc_profile"),
        "pixel_size": size_from_dpi(*dpi, _exif_tags(info)) if dpi else None,
        **fields,
    }


def orientation_of(info: dict[Any, Any]) -> int:
    """The orientation in EXIF or XMP. Broken metadata does not spoil a good image."""
    with suppress(Exception):
        return int(_exif(info)[ExifTags.Base.Orientation])
    return 1


def _exif_tags(info: dict[Any, Any]) -> dict[str, Any]:
    with suppress(Exception):
        exif = _exif(info)
        tags = {**exif, **exif.get_ifd(ExifTags.IFD.Exif)}
        return {ExifTags.TAGS.get(code, ""): value for code, value in tags.items()}
    return {}


def _exif(info: dict[Any, Any]) -> Image.Exif:
    carrier = Image.Image()
    carrier.info = info
    return carrier.getexif()


def unsigned_lab(samples: np.ndarray) -> np.ndarray:
    """Move a and b from two's complement, as in TIFF, to ICC's offset encoding."""
    half = 1 << (8 * samples.itemsize - 1)
    return samples ^ np.array([0, half, half, 0][: samples.shape[2]], samples.dtype)


def _palette(image: Image.Image) -> np.ndarray:
    colors = np.array(image.getpalette("RGBA") or [], np.uint8).reshape(-1, 4)
    palette = np.full((256, 4), (0, 0, 0, 255), np.uint8)
    if len(colors):
        palette[: len(colors)] = colors
    else:  # indices that were never given colours
        palette[:, :3] = np.arange(256)[:, None]
    transparency = image.info.get("transparency")
    if isinstance(transparency, bytes):
        palette[: len(transparency), 3] = list(transparency[:256])
    elif isinstance(transparency, int):
        palette[transparency, 3] = 0
    return palette
