"""The finishing steps of a cut-out: its frame, its background and its size."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

import numpy as np
from PIL import Image

from segmenter.finishing import FinishOptions, colour_of, margin_of, size_of
from segmenter.jit import kernel
from segmenter.labels.windows import bounds, sides, whole
from segmenter.matting.matte import Matte

_SEEN = 63  # of 255: fainter strands may be cropped off, or the object would not look centred
_STRIP_ROWS = 256


@dataclass(frozen=True, eq=False)
class Finish:
    matte: Matte
    frame: np.ndarray
    """The window that is shown. It may reach beyond the picture."""
    shape: tuple[int, int]
    is_resized: bool
    background: np.ndarray | None
    """RGB in 0..255, in the picture's own colour space."""

    @classmethod
    def of(cls, matte: Matte, options: FinishOptions) -> Self:
        frame, pixels, share = whole(matte.labels.shape), 0, 0.0
        if options["crop"] is not None and matte.labels.any():
            frame, (pixels, share) = _object_window(matte), margin_of(options["crop"])
        frame = frame + np.outer([-1, 1], [round(share * sides(frame).max())] * 2)
        if options["size"] is None:
            frame = frame + np.outer([-1, 1], [pixels] * 2)
            height, width = sides(frame).tolist()
        else:
            width, height = size_of(options["size"])
            scale = (np.subtract([height, width], 2 * pixels) / sides(frame)).min()
            frame = frame.mean(0) + np.outer([-0.5, 0.5], [height, width]) / scale
        colour = colour_of(options["background"])
        background = None if colour is None else _in_profile(colour, matte.picture.icc_profile)
        return cls(matte, frame, (height, width), options["size"] is not None, background)

    def strips(self) -> Iterator[np.ndarray]:
        """Rows of RGBA, or of RGB where there is a background."""
        strips = self._resized() if self.is_resized else self.matte.strips(self.frame)
        return (s if self.background is None else over(s, self.background) for s in strips)

    def _resized(self) -> Iterator[np.ndarray]:
        """In 8 bits. Only what lies in the picture is resampled, so a wide canvas costs little."""
        scale = self.shape / sides(self.frame)
        inner = np.rint((self.frame.clip(0, self.matte.labels.shape) - self.frame[0]) * scale)
        inner = inner.astype(int)
        inner[1] = inner[1].clip(inner[0] + 1)
        inner -= (inner[1] - self.shape).clip(0)
        shown = (self.frame[0] + inner / scale).clip(0, self.matte.labels.shape)
        window = np.array([np.floor(shown[0]), np.ceil(shown[1])], int)
        source, top = Image.new("RGBa", sides(window)[::-1].tolist()), 0
        for strip in self.matte.strips(window):
            # Premultiplied, or the black of transparent pixels would darken the edge.
            source.paste(Image.fromarray(as_bytes(strip)).convert("RGBa"), (0, top))
            top += len(strip)
        box = tuple((shown - window[0])[:, ::-1].ravel().tolist())
        resized = source.resize(sides(inner)[::-1].tolist(), Image.Resampling.LANCZOS, box, 2)
        (top, left), (height, width) = inner[0].tolist(), self.shape
        for start in range(0, height, _STRIP_ROWS):
            rows = min(_STRIP_ROWS, height - start)
            padded = resized.crop((-left, start - top, width - left, start + rows - top))
            strip = np.array(padded.convert("RGBA"))
            strip[strip[..., 3] == 0] = 0
            yield strip


def as_bytes(pixels: np.ndarray) -> np.ndarray:
    return pixels if pixels.dtype == np.uint8 else (pixels >> 8).astype(np.uint8)


def over(rgba: np.ndarray, background: np.ndarray) -> np.ndarray:
    full, rgb = np.iinfo(rgba.dtype).max, np.empty((*rgba.shape[:2], 3), rgba.dtype)
    _over(rgba.reshape(-1, 4), background.astype(int) * (full // 255), full, rgb.reshape(-1, 3))
    return rgb


@kernel
def _over(rgba: np.ndarray, background: np.ndarray, full: int, rgb: np.ndarray) -> None:
    for pixel in range(len(rgb)):
        front = np.float32(rgba[pixel, 3]) * np.float32(1 / full)
        for channel in range(3):
            back = np.float32(background[channel])
            rgb[pixel, channel] = back + front * (rgba[pixel, channel] - back) + np.float32(0.5)


def _object_window(matte: Matte) -> np.ndarray:
    """With its hair and its soft edge."""
    window = matte.sketch.window
    seen = np.concatenate([as_bytes(strip[..., 3]) > _SEEN for strip in matte.strips(window)])
    return window[0] + bounds(seen) if seen.any() else window


def _in_profile(srgb: tuple[int, ...], profile: bytes | None) -> np.ndarray:
    """So that a brand's colour looks the same behind photos from any camera."""
    colour = np.array(srgb, np.uint8)
    if profile and set(srgb) not in ({0}, {255}):
        import imagecodecs

        with suppress(imagecodecs.CmsError):  # viewers ignore a broken profile too
            standard = imagecodecs.cms_profile("srgb")
            return imagecodecs.cms_transform(
                colour[None, None], standard, profile, colorspace="rgb", outcolorspace="rgb"
            )[0, 0]
    return colour
