"""Large images, tile by tile, on all cores or on a cluster."""
