"""Where a raster lies on the map, and how much ground its pixels cover."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

_GRID = 129  # places along each side at which the size of a pixel is measured


@dataclass(frozen=True, eq=False)
class Placement:
    """Positions are in pixels, with the top left pixel spanning (0, 0) to (1, 1)."""

    grid: Any
    """rasterio's affine transform, or its ground control points."""
    crs: str | None
    """The map's coordinate system as WKT, where the source names one."""
    is_on_earth: bool
    """Whether that system has a longitude and a latitude, unlike a site plan's."""

    def to_map(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """(2, N): x and y in the source's own coordinate system."""
        if not isinstance(self.grid, list):
            return np.reshape(self.grid[:6], (2, 3)) @ [x, y, np.ones_like(x)]
        from rasterio.transform import xy

        return np.reshape(xy(self.grid, y, x, offset="ul"), (2, -1))

    def to_degrees(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """(2, N): longitude and latitude in WGS 84; NaN off the globe."""
        longitude, latitude = self._project(x, y, "EPSG:4326")
        return np.array([np.where(longitude > 180, longitude - 360, longitude), latitude])

    def pixel_size(self, shape: tuple[int, ...]) -> tuple[float, float, str]:
        """At the raster's centre, and on the ground rather than on the stretched map."""
        across, down = self._sides(np.array([shape[1] / 2]), np.array([shape[0] / 2]))
        return float(np.linalg.norm(across)), float(np.linalg.norm(down)), self._unit()

    def areas(
        self, shape: tuple[int, ...], rows: np.ndarray, columns: np.ndarray, lengths: np.ndarray
    ) -> np.ndarray:
        """The ground under runs of pixels, in the square of the unit of `pixel_size`."""
        from scipy.ndimage import map_coordinates

        height, width = shape
        cells, leftwards = min(width, _GRID), _ground_leftwards(self, height, width)
        level = rows * (_GRID - 1) / max(height - 1, 1)
        start, end = (
            map_coordinates(leftwards, [level, at * cells / width], order=1, mode="nearest")
            for at in (columns, columns + lengths)
        )
        return (end - start) * width / cells

    def _sides(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(3, N) each: the steps across and down a pixel at these places, as vectors in space."""
        x, y = np.r_[x + 0.5, x - 0.5, x, x], np.r_[y, y, y + 0.5, y - 0.5]
        if self.is_on_earth:  # measured from the earth's centre, which knows no poles or date line
            points = self._project(x, y, "EPSG:4978", np.zeros_like(x))
        else:
            points = np.pad(self.to_map(x, y), ((0, 1), (0, 0)))
        right, left, below, above = np.split(points, 4, axis=1)
        return right - left, below - above

    def _project(self, x: np.ndarray, y: np.ndarray, target: str, *z: np.ndarray) -> np.ndarray:
        from pyproj import Transformer

        transformer = Transformer.from_crs(self.crs, target, always_xy=True)
        points = np.array(transformer.transform(*(a.tolist() for a in (*self.to_map(x, y), *z))))
        return np.where(np.isfinite(points), points, np.nan)

    def _unit(self) -> str:
        if self.is_on_earth:
            return "m"
        from pyproj import CRS

        name = CRS(self.crs).axis_info[0].unit_name if self.crs else ""
        return {"metre": "m", "foot": "ft", "US survey foot": "ft"}.get(name, "map unit")


@lru_cache(2)
def _ground_leftwards(placement: Placement, height: int, width: int) -> np.ndarray:
    """Pixels' areas on a coarse grid, summed along its rows. The tiles of a map share it."""
    cells = min(width, _GRID)
    x, y = np.meshgrid(
        (np.arange(cells) + 0.5) * width / cells, np.linspace(0.5, height - 0.5, _GRID)
    )
    each = np.linalg.norm(np.cross(*placement._sides(x.ravel(), y.ravel()), axis=0), axis=0)
    return np.pad(np.nan_to_num(each).reshape(x.shape).cumsum(1), ((0, 0), (1, 0)))
