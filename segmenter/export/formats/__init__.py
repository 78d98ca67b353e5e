"""Encodings that several output kinds share."""
