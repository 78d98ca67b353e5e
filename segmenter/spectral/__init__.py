"""Spectral clustering of graphs and points. Nothing in here knows of images."""

from segmenter.spectral.clustering import Clustering, cluster_graph, cluster_points, cut_values
from segmenter.spectral.cuts import CutValues

__all__ = ["Clustering", "CutValues", "cluster_graph", "cluster_points", "cut_values"]
