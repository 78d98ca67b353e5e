"""The peers of `teach`: scikit-image's trainable segmentation, and k-means on Lab."""

from collections.abc import Callable

import numpy as np
from skimage.color import gray2rgb, rgb2lab
from skimage.feature import multiscale_basic_features
from sklearn.cluster import KMeans
from sklearn.ensemble import RandomForestClassifier

Classify = Callable[[np.ndarray], np.ndarray]


def forest(images: list[np.ndarray], marks: list[np.ndarray], lean: bool = False) -> Classify:
    """`lean` is its gallery's form: no gradients, and a twentieth of the strokes for each tree."""

    def features(image: np.ndarray) -> np.ndarray:
        axis = -1 if image.ndim == 3 else None
        options = {"sigma_min": 1, "sigma_max": 16, "edges": not lean, "workers": 1}
        return multiscale_basic_features(image, channel_axis=axis, **options)

    trees = RandomForestClassifier(
        50, max_depth=10, max_samples=0.05 if lean else None, random_state=0
    )
    marked = [features(image)[own > 0] for image, own in zip(images, marks, strict=True)]
    trees.fit(np.concatenate(marked), np.concatenate([own[own > 0] for own in marks]))
    return lambda image: _pixel_by_pixel(trees.predict, features(image))


def kmeans_on_lab(images: list[np.ndarray], k: int) -> Classify:
    def lab(image: np.ndarray) -> np.ndarray:
        return rgb2lab(image if image.ndim == 3 else gray2rgb(image))

    sample = np.concatenate([lab(image[::5, ::5]).reshape(-1, 3) for image in images])
    means = KMeans(k, n_init=4, random_state=0).fit(sample)
    return lambda image: 1 + _pixel_by_pixel(means.predict, lab(image))


def _pixel_by_pixel(predict: Classify, features: np.ndarray) -> np.ndarray:
    return predict(features.reshape(-1, features.shape[2])).reshape(features.shape[:2])
