"""What is done to label images: runs, pieces, refinement, measures and polygons."""
