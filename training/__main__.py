"""Rebuild shipped models: python -m training DATA MODEL..."""

import argparse
from pathlib import Path

import numpy as np
import torch

from segmenter import weights
from segmenter.weights.network import shipped
from training.data import bsds, without_copies
from training.model import RegionModel
from training.object_data import ecssd
from training.objects import fit_object_model
from training.regions import fit_deep, fit_learned
from training.saliency import fit_saliency
from training.things import fit_things

# Each model may use those before it.
MODELS = (
    *("deep", "learned", "deep_object", "deep_hints", "learned_object", "learned_hints"),
    "things",
)
FOLDER = Path(weights.__file__).parent / "models"
ECSSD_FITTED = 400  # by name; the rest are only ever scored


def build(name, data, cache, effort):
    seed = MODELS.index(name) + 1
    torch.manual_seed(seed)
    rng = np.random.default_rng([0, seed])
    photos = bsds(data / "bsds500" / "train")
    if name == "deep":
        return fit_deep(photos, cache, effort, rng)
    if name == "things":
        return fit_things(photos, effort, rng)
    objects = ecssd(data / "ecssd")[:ECSSD_FITTED]
    if name == "learned":
        unlabelled = without_copies(objects, photos + bsds(data / "bsds500" / "val"))
        teacher = RegionModel(shipped("deep").parameters, cache)
        return fit_learned(photos, unlabelled, teacher, effort, rng)
    if name == "learned_object":
        return fit_saliency(objects, effort, rng)
    weighting, task = name.split("_")
    model = RegionModel(shipped(weighting).parameters, cache)
    return fit_object_model(objects, model, task == "hints", effort, rng)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="folder that holds bsds500/ and ecssd/")
    parser.add_argument("models", nargs="+", choices=(*MODELS, "all"))
    parser.add_argument("--cache", type=Path, default=Path("build/features"), help="for features")
    parser.add_argument("--effort", type=float, default=1.0, help="scales the training steps")
    arguments = parser.parse_args()
    torch.set_num_threads(1)  # so that the result does not depend on the number of cores
    for name in MODELS if "all" in arguments.models else arguments.models:
        parameters = build(name, arguments.data, arguments.cache, arguments.effort)
        np.savez(FOLDER / f"{name}.npz", **{k: v.astype(np.float16) for k, v in parameters.items()})


if __name__ == "__main__":
    main()
