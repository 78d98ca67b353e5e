"""What is done to label images: runs, pieces, refinement, measures, polygons and mattes."""
