"""Drawing a thing's parts as coverage, in coordinates from -1 to 1 with y downwards."""

import cv2
import numpy as np

SIDE = 448  # of a scene
_FINE, _SHIFT = 2, 4  # parts are drawn this much larger, at sixteenths of a pixel


class Pen:
    """Each part gets a material of its own, and hides the parts before it."""

    def __init__(self, linear, centre):
        self.linear, self.centre, self.canvases = linear, centre, []
        self.part()

    def part(self):
        self.canvases.append(np.zeros((_FINE * SIDE,) * 2, np.uint8))

    def fill(self, points):
        cv2.fillPoly(self.canvases[-1], [self._placed(points)], 255, cv2.LINE_AA, _SHIFT)

    def punch(self, points):
        """A hole through all parts so far."""
        for canvas in self.canvases:
            cv2.fillPoly(canvas, [self._placed(points)], 0, cv2.LINE_AA, _SHIFT)

    def line(self, points, width, closed=False):
        thickness = max(1, round(width * _FINE * abs(np.linalg.det(self.linear)) ** 0.5))
        placed = [self._placed(points)]
        cv2.polylines(self.canvases[-1], placed, closed, 255, thickness, cv2.LINE_AA, _SHIFT)

    def parts(self):
        """(SIDE, SIDE) float32 in 0..1."""
        drawn = (canvas for canvas in self.canvases if canvas.any())
        return [
            cv2.resize(one, (SIDE, SIDE), interpolation=cv2.INTER_AREA) / np.float32(255)
            for one in drawn
        ]

    def _placed(self, points):
        return np.int32((np.asarray(points) @ self.linear.T + self.centre) * (_FINE << _SHIFT))


def oval(centre, radii, squareness=2.0, wobble=0.0, rng=None):
    """A closed outline: an ellipse, a rounded box as `squareness` grows, or a lump."""
    angles = np.linspace(0, 2 * np.pi, 120, endpoint=False)
    ways = np.c_[np.cos(angles), np.sin(angles)]
    reach = (np.abs(ways) ** squareness).sum(1) ** (-1 / squareness)
    for order in range(2, 12) if wobble else ():
        reach *= 1 + rng.normal(0, wobble) * (2 / order) ** 1.3 * np.cos(
            order * angles + rng.uniform(0, 7)
        )
    return np.add(centre, ways * reach[:, None] * radii)


def box(left, top, right, bottom):
    return np.array([[left, top], [right, top], [right, bottom], [left, bottom]], float)


def curve(*points):
    """The Bézier curve of these control points."""
    steps, points = np.linspace(0, 1, 40)[:, None, None], np.array(points, float)[None]
    while points.shape[1] > 1:
        points = points[:, :-1] * (1 - steps) + points[:, 1:] * steps
    return points[:, 0]


def between(rng, low, high):
    """Evenly on a logarithmic scale."""
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def blurred(planes, sigma):
    """A wide blur is made on a small copy."""
    if (step := int(sigma / 2)) < 2:
        return cv2.GaussianBlur(planes, (0, 0), max(sigma, 0.01))
    size = planes.shape[1::-1]
    small = cv2.resize(
        planes, [max(2, side // step) for side in size], interpolation=cv2.INTER_AREA
    )
    return cv2.resize(cv2.GaussianBlur(small, (0, 0), sigma / step), size)


def noise(rng, cell, stretch=1.0):
    """(SIDE, SIDE) of about unit spread, smooth over `cell` pixels."""
    shape = [int(np.clip(SIDE / size, 2, SIDE)) for size in (cell, cell * stretch)]
    grid = rng.standard_normal(shape, np.float32)
    return cv2.resize(grid, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)


def mixed(under, over, share):
    """Of (SIDE, SIDE, 3) colours or plain ones, by a plane."""
    return under + (over - under) * cv2.merge([share] * 3)
