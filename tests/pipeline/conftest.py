import numpy as np
import pytest
from PIL import Image


@pytest.fixture(scope="session")
def coffee(samples):
    return np.asarray(Image.open(samples / "coffee.jpg"))


@pytest.fixture(params=["astronaut.jpg", "cat.jpg", "rocket.jpg", "coins.png"])
def photo(request, samples):
    return samples / request.param


@pytest.fixture(scope="session")
def discs():
    def draw(shape, circles):
        """A label image of (y, x, radius) circles, numbered from 1."""
        y, x = np.ogrid[: shape[0], : shape[1]]
        labels = np.zeros(shape, np.uint8)
        for number, (cy, cx, radius) in enumerate(circles, 1):
            labels[(y - cy) ** 2 + (x - cx) ** 2 < radius**2] = number
        return labels

    return draw


@pytest.fixture(scope="session")
def painted():
    def paint(labels, colors, noise=4, seed=0):
        image = np.array(colors, np.float32)[labels]
        image += noise * np.random.default_rng(seed).standard_normal(image.shape, np.float32)
        return image.clip(0, 255).astype(np.uint8)

    return paint
