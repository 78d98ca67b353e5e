"""Photos with object masks."""

import numpy as np
from PIL import Image
from scipy import ndimage

from training.data import Labelled

ECSSD_FITTED = 400  # by name; the rest are only ever scored


def ecssd(folder):
    """Each connected object has its own number in the truth."""
    items = []
    for path in sorted(folder.glob("images/*.jpg")):
        mask = np.asarray(Image.open(folder / "masks" / f"{path.stem}.png").convert("L")) > 127
        objects = ndimage.label(mask, np.ones((3, 3)), np.uint16)[0]
        items.append(Labelled(np.asarray(Image.open(path).convert("RGB")), objects[None]))
    return items
