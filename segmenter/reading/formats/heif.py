"""HEIC. libheif turns the image upright by itself, so EXIF orientation must not be applied."""

import numpy as np
import pillow_heif

from segmenter.reading.colors import profile_of_primaries
from segmenter.reading.formats.boxes import top_boxes
from segmenter.reading.formats.decoder import Decoder
from segmenter.reading.raster import Raster, gray_or_rgb


class Heif(Decoder):
    is_reusable = False

    def read_header(self) -> list[tuple[int, int]]:
        top_boxes(self, (b"meta", b"mdat"))
        heif = pillow_heif.open_heif(self.read(), convert_hdr_to_8bit=False, hdr_to_16bit=False)
        # The other eye of a spatial photo, or another rendition, is not a frame.
        twins = {
            index
            for group in heif.info.get("entity_groups", ())
            if group["type"] in ("ster", "altr")
            for index in group["images"]
        } - {heif.primary_index}
        self.images = [image for index, image in enumerate(heif) if index not in twins]
        return [image.size for image in self.images]

    def decode(self, frame: int) -> Raster:
        image = self.images[frame]
        primaries = image.info.get("nclx_profile", {}).get("color_primaries")
        return gray_or_rgb(
            np.asarray(image)[:, : image.size[0]],
            alpha="premultiplied"
            if image.premultiplied_alpha
            else "straight"
            if image.has_alpha
            else None,
            peak=2 ** image.info["bit_depth"] - 1,
            lossy=True,
            icc_profile=image.info.get("icc_profile") or profile_of_primaries(primaries),
        )
