"""scikit-image's gallery recipe for normalized cuts. As a script: IMAGE LABELS."""

import sys

import numpy as np
from skimage import graph, io, segmentation


def recipe(image: np.ndarray) -> np.ndarray:
    superpixels = segmentation.slic(image, n_segments=400, compactness=30)
    regions = graph.rag_mean_color(image, superpixels, mode="similarity")
    return graph.cut_normalized(superpixels, regions, rng=0)


if __name__ == "__main__":
    io.imsave(sys.argv[2], recipe(io.imread(sys.argv[1])).astype(np.uint16), check_contrast=False)
