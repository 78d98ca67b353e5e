"""Rebuild shipped models: python -m training DATA RECIPE..."""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
import torch

from segmenter import models
from training.counting.fitting import fit_counter, quantize_counter
from training.cutouts.detailing import fit_detail
from training.cutouts.finding import fit_finder
from training.hints import fit_hints
from training.pretrained import describer
from training.regions import fit_deep, fit_learned
from training.things import fit_things
from training.workshop import Workshop

# Each gives its files by name, and may use the models of those before it.
RECIPES = {
    "deep": fit_deep,
    "learned": fit_learned,
    "deep_hints": partial(fit_hints, name="deep_hints"),
    "learned_hints": partial(fit_hints, name="learned_hints"),
    "deep_object": partial(fit_finder, name="deep_object"),
    "learned_object": partial(fit_finder, name="learned_object"),
    "things": fit_things,
    "counter": fit_counter,
    "describer": describer,
    "detail": fit_detail,
    "quick_counter": quantize_counter,
}


def build(recipe, data, output, cache, effort):
    seed = list(RECIPES).index(recipe) + 1
    torch.manual_seed(seed)
    workshop = Workshop(data, output, cache, effort, np.random.default_rng([0, seed]))
    workshop.save(RECIPES[recipe](workshop))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds the public data sets")
    parser.add_argument("recipes", nargs="+", choices=(*RECIPES, "all"))
    parser.add_argument("--output", type=Path, default=Path(models.__file__).parent)
    parser.add_argument("--cache", type=Path, default=Path("build/features"), help="for features")
    parser.add_argument("--effort", type=float, default=1.0, help="scales steps and scenes")
    given = parser.parse_args()
    torch.set_num_threads(1)  # so that the result does not depend on the number of cores
    for recipe in RECIPES if "all" in given.recipes else given.recipes:
        build(recipe, given.data, given.output, given.cache, given.effort)


if __name__ == "__main__":
    main()
