"""Photos with masks, as (H, W, 4) uint8 whose last channel is the object."""

import numpy as np
from PIL import Image

from segmenter.labels.windows import bounds, part, sides
from training.object_data import ECSSD_FITTED


class Photos:
    def __init__(self, data):
        self.duts = [
            (path, path.parent.with_name("DUTS-TR-Mask") / f"{path.stem}.png")
            for path in sorted((data / "duts" / "DUTS-TR-Image").glob("*.jpg"))
        ]
        self.ecssd = [
            (path, path.parent.with_name("masks") / f"{path.stem}.png")
            for path in sorted((data / "ecssd" / "images").glob("*.jpg"))[:ECSSD_FITTED]
        ]

    def any(self, rng, among=None):
        among = among or self.duts
        photo, mask = map(Image.open, among[rng.integers(len(among))])
        return np.dstack([photo.convert("RGB").resize(mask.size), mask.convert("L")])

    def picture(self, rng):
        return self.any(rng)[..., :3]

    def thing(self, rng):
        """One with an object, which most often is in view as a whole."""
        while True:
            photo = self.any(rng)
            mask = photo[..., 3] > 127
            is_cut = mask[[0, -1]].any() or mask[:, [0, -1]].any()
            if mask.mean() > 0.04 and (not is_cut or rng.random() < 0.1):
                return photo

    def scenery(self, rng):
        """RGB: the widest strip beside an object."""
        for _ in range(20):
            photo = self.thing(rng)
            (top, left), (bottom, right) = bounds(photo[..., 3] > 0)
            height, width = photo.shape[:2]
            strips = np.array(
                [
                    [[0, 0], [top, width]],
                    [[bottom, 0], [height, width]],
                    [[0, 0], [height, left]],
                    [[0, right], [height, width]],
                ]
            )
            strip = max(strips, key=lambda one: sides(one).min())
            if sides(strip).min() >= 100:
                return part(photo, strip)[..., :3]
        return photo[:8, :8, :3]
