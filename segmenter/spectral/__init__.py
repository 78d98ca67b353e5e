"""Spectral clustering of graphs and points. Nothing in here knows of images."""
