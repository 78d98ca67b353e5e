import numpy as np
import pytest


@pytest.fixture
def six_nodes():
    edges = {(0, 1): 0.8, (0, 2): 0.6, (0, 4): 0.1, (1, 2): 0.8}
    edges |= {(2, 3): 0.2, (3, 4): 0.8, (3, 5): 0.7, (4, 5): 0.8}
    weights = np.zeros((6, 6))
    for (i, j), weight in edges.items():
        weights[i, j] = weights[j, i] = weight
    return weights
