"""Which files in a folder are taken for images. Decoding goes by content, not by these."""

IMAGE_EXTENSIONS = frozenset(
    {
        *(".png", ".apng", ".gif", ".bmp", ".dib", ".webp"),
        *(".jpg", ".jpeg", ".jpe", ".jfif", ".mpo"),
        *(".tif", ".tiff", ".btf", ".tf2", ".tf8"),
        *(".avif", ".heic", ".heif", ".hif"),
        *(".pbm", ".pgm", ".ppm", ".pnm"),
        *(".jp2", ".j2k", ".j2c", ".jpc", ".jpf", ".jpx"),
    }
)
"""Lower case, with the dot: compare with `path.suffix.lower()`."""
