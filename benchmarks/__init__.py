"""Benchmarks, run as `python -m benchmarks.NAME`. Ours and the peers all get one thread."""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
