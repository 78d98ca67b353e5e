"""Generated scenes of seeds, pills, coins, colonies, cells, bubbles and rods, or of nothing."""

import io

import numpy as np
from PIL import Image, ImageFilter
from scipy.ndimage import distance_transform_edt, gaussian_filter, shift
from skimage.segmentation import find_boundaries

from training.counting.grounds import ground, lit, littered
from training.counting.layout import scatter
from training.counting.noise import color, log_uniform, relief, step, texture


def scene(rng):
    """An RGB image, and its label image."""
    diameter = float(log_uniform(rng, 12, 90) if rng.random() < 0.94 else rng.uniform(90, 200))
    side = 256 if diameter < 30 else 352
    if rng.random() < 0.13:
        return _empty(side, rng), np.zeros((side, side), np.int32)
    image, allowed = ground(side, diameter, 0.25 * (diameter < side / 7), rng)
    labels, planes = scatter(allowed, diameter, rng)
    under = np.median(image[::8, ::8][allowed[::8, ::8]], axis=0)
    clutter = float((image[::4, ::4] - under)[allowed[::4, ::4]].std())
    paint = rng.choice([_solid, _stained, _hollow], p=[0.64, 0.26, 0.1])
    things = Things(labels, planes, diameter, under, 0.1 + 3 * clutter, rng)
    image = paint(littered(image, diameter, rng), things, rng)
    return _photographed(lit(image, rng), diameter, things.contrast, rng), labels


def _empty(side, rng):
    """A bare ground or dish, or a camera's faint noise, which the product will stretch."""
    if rng.random() < 0.6:
        image = ground(side, log_uniform(rng, 12, 90), 0.6, rng)[0]
    else:
        noise = gaussian_filter(rng.standard_normal((side, side)), rng.choice([0, 0, 0.7, 1.3]))
        image = color(rng) + noise[..., None] / noise.std() * log_uniform(rng, 0.002, 0.03)
    if rng.random() < 0.6:
        return _photographed(lit(image, rng), 12, 0.2, rng)
    return _stored((255 * image).clip(0, 255), 0.6, rng)


class Things:
    """What every way of painting them needs."""

    def __init__(self, labels, planes, diameter, under, least_contrast, rng):
        self.labels, self.diameter, self.side, self.rng = labels, diameter, len(labels), rng
        self.inside, (self.radius, self.along, self.across) = labels > 0, planes
        self.under, self.least_contrast = under, min(least_contrast, 0.45)
        self.color = self._apart()
        self.contrast = float(np.abs(self.color - under).max())
        self.dome = np.sqrt((1 - self.radius**2).clip(0)) * self.inside

    def each(self, values):
        """A plane with one draw for each thing. `values` is told how many."""
        return values(self.labels.max() + 1).astype(np.float32)[self.labels]

    def colors(self):
        """One colour with small changes, or several."""
        rng = self.rng
        palette = np.array(
            [self.color, *(self._apart() for _ in range(rng.choice([0, 0, 0, 1, 5])))]
        )
        colors = self.each(lambda count: palette[rng.integers(len(palette), size=count)])
        if rng.random() < 0.05:  # capsules
            colors[self.along > 0] = self._apart()
        spread = rng.choice([0, 0.08, 0.2, 0.4])
        gain = self.each(lambda count: np.exp(rng.normal(0, spread, count)).clip(0.4, 1.4))
        return self.under + (colors - self.under) * gain[..., None]

    def _apart(self):
        tries = np.array([color(self.rng) for _ in range(20)])
        gaps = np.abs(tries - self.under).max(1)
        return tries[gaps.clip(max=self.least_contrast).argmax()]


def _solid(image, things, rng):
    """Lit from one side, with highlights and shadows. Some are stamped, striped or pierced."""
    side, diameter, inside = things.side, things.diameter, things.inside
    colors, height = things.colors(), _height(things, rng)
    if rng.random() < 0.65:
        mottle = texture(side, diameter * log_uniform(rng, 0.02, 0.25), rng)
        colors += (mottle * log_uniform(rng, 0.03, 0.3) * things.contrast)[..., None]
    if rng.random() < 0.07:
        colors *= 1 + rng.uniform(0.1, 0.5) * np.sin(things.across * rng.uniform(5, 12))[..., None]
    if rng.random() < 0.1:  # an eye, as a bean has
        eye = np.hypot(things.along * 0.6, things.across - rng.uniform(0.3, 0.8))
        colors += (color(rng) - colors) * step(rng.uniform(0.1, 0.3) - eye, 0.1)[..., None]
    way, slant = rng.normal(size=2), rng.choice([0, 0.4, 1]) * rng.random()
    way /= np.hypot(*way)
    if rng.random() < 0.85:
        down, across = np.gradient(height)
        up = 1 / np.sqrt(1 + down * down + across * across)
        facing = (up * (1 + slant * (down * way[0] + across * way[1])) / np.hypot(1, slant)).clip(0)
        colors *= (1 + rng.uniform(0.1, 0.9) * (facing - 0.9))[..., None]
        if rng.random() < 0.45:
            colors += (rng.uniform(0.1, 0.9) * facing ** log_uniform(rng, 10, 200) * (up < 0.995))[
                ..., None
            ]
    if rng.random() < 0.55:
        shadow = shift(
            inside.astype(np.float32), way * slant * diameter * rng.uniform(0.1, 0.4), order=0
        )
        shadow = gaussian_filter(shadow, diameter * rng.uniform(0.02, 0.12), truncate=2.5)
        image = image * (1 - rng.uniform(0.15, 0.75) * shadow)[..., None]
    if rng.random() < 0.05:  # washers and beads
        inside = inside & (np.hypot(things.along, things.across) > rng.uniform(0.15, 0.55))
    return np.where(inside[..., None], colors, image)


def _height(things, rng):
    """In pixels: a dome, or a slab with a bevel and perhaps a coin's relief or a pill's groove."""
    diameter = things.diameter
    if rng.random() < 0.55:
        height = things.dome * diameter * rng.uniform(0.15, 0.5)
    else:
        edges = find_boundaries(things.labels, mode="inner")
        depth = distance_transform_edt(things.inside & ~edges).astype(np.float32)
        height = depth.clip(max=diameter * rng.uniform(0.02, 0.12)) * rng.uniform(0.5, 2)
        if rng.random() < 0.6:
            stamp = np.tanh(3 * texture(things.side, diameter * rng.uniform(0.06, 0.25), rng))
            stamp -= 2 * step(rng.uniform(0.6, 0.9) - things.radius, 0.05) * rng.random()
            height += stamp * diameter * rng.uniform(0.005, 0.04) * things.inside
    if rng.random() < 0.12:
        groove = np.abs(things.across) / 0.1
        height -= diameter * 0.04 * (1 - groove).clip(0) * (things.radius < 0.9) * things.inside
    return gaussian_filter(height, 0.6)


def _stained(image, things, rng):
    """Colonies and cells: soft, translucent, and some far fainter than others."""
    side, diameter = things.side, things.diameter
    profile = things.inside * (1 + rng.uniform(0, 1) * (things.dome - 1))
    if rng.random() < 0.25:  # a pale or dense middle
        middle = step(rng.uniform(0.3, 0.7) - things.radius, rng.uniform(0.1, 0.6))
        profile *= 1 + rng.uniform(-0.9, 0.5) * middle
    if rng.random() < 0.6:
        profile *= np.exp(
            rng.uniform(0, 0.3) * texture(side, diameter * rng.uniform(0.04, 0.2), rng)
        )
    if np.ptp(image) < 0.3 and rng.random() < 0.6:
        faintest = rng.choice([0.07, 0.15, 0.3])
        profile *= things.each(lambda count: log_uniform(rng, faintest, 1, count))
        things.contrast *= 2 * faintest
    profile = gaussian_filter(profile, diameter * rng.uniform(0.01, 0.06), truncate=2.5)
    if rng.random() < 0.3:  # a glow, or the halo of phase contrast
        profile += rng.uniform(-0.7, 0.5) * gaussian_filter(profile, diameter * 0.15, truncate=2.5)
    colors = np.where(things.inside[..., None], things.colors(), things.color)
    return image + (colors - things.under) * profile[..., None]


def _hollow(image, things, rng):
    """Bubbles, droplets and yeast: the ground shows through, within a rim."""
    width = max(log_uniform(rng, 0.06, 0.6), 3 / things.diameter)
    rim = step(things.radius - 1 + width, width * rng.uniform(0.3, 1.5)) * things.inside
    down, across = np.gradient(things.dome * things.diameter / 2)
    rim *= 1 + rng.choice([0, 0.3, 0.6]) * np.tanh(down + across * rng.normal())
    filling = rng.uniform(-0.3, 0.3) + rng.choice([0, 0.1]) * relief(things.side, 4, rng)
    if rng.random() < 0.4:
        filling = filling + rng.uniform(-1, 0.7) * step(0.15 - np.hypot(down - 0.4, across), 0.1)
    return image + (things.color - things.under) * (rim + filling * things.inside)[..., None]


def _photographed(image, diameter, contrast, rng):
    photo = Image.fromarray((255 * image).clip(0, 255).astype(np.uint8))
    photo = photo.filter(
        ImageFilter.GaussianBlur(float(0.4 + diameter * rng.choice([0, 0.01, 0.03])))
    )
    noise = rng.standard_normal((*image.shape[:2], rng.choice([1, 3])), np.float32)
    noise *= 255 * contrast * rng.choice([0, 0.02, 0.05, 0.1, 0.2]) * rng.random()
    return _stored((np.asarray(photo) + noise).clip(0, 255), 0.35, rng)


def _stored(values, share_of_jpeg, rng):
    photo = Image.fromarray(values.round().astype(np.uint8))
    if rng.random() < share_of_jpeg:
        photo.save(file := io.BytesIO(), "JPEG", quality=int(rng.integers(40, 95)))
        photo = Image.open(file)
    return np.asarray(photo)
