"""The recipes of the two region models."""

from training.boundaries import DEEP_WIDTHS, WIDTHS, Example, fit_network
from training.data import degraded, scenes, variants
from training.features import cached_features, principal_components
from training.layers import TrainableLayers
from training.merging import Case, fit_judge
from training.model import RegionModel
from training.pretrained import mobilenet
from training.teacher import model_labelled


def fit_deep(photos, cache, effort, rng):
    """First the network alone, then with the backbone's features, then its judge."""
    views = [view for photo in photos for view in variants(photo, rng)]
    drawings = scenes(400, rng)
    components = principal_components([cached_features(photo, cache) for photo in photos[::4]])
    reader = RegionModel({"components": components}, cache)
    layers = TrainableLayers(DEEP_WIDTHS)
    plain = [Example.of(view) for view in views]
    fit_network(layers, plain, [Example.of(one) for one in drawings], int(3000 * effort), 6e-3, rng)
    examples = [Example.of(view, reader.tokens(view)) for view in views + drawings[:100]]
    fit_network(
        layers, examples[: len(views)], examples[len(views) :], int(2200 * effort), 3e-3, rng
    )
    return _with_judge(layers.export() | reader.parameters, views + drawings[:100], cache, rng)


def fit_learned(photos, unlabelled, teacher, effort, rng):
    """On people's labels, and on the deep model's labels of further photos."""
    taught = [model_labelled(photo, teacher) for photo in unlabelled]
    drawings = scenes(600, rng)
    # People's labels are drawn more often than the model's.
    examples = [Example.of(photo) for photo in photos] * 3
    examples += [
        Example.of(one) for one in taught + [degraded(p, rng) for p in photos + taught[::3]]
    ]
    layers = TrainableLayers(WIDTHS, mobilenet())
    steps = int(14000 * effort)
    fit_network(layers, examples, [Example.of(one) for one in drawings], steps, 6e-3, rng)
    # The judge sees the photos changed, so that the network knows them less well.
    views = [view for photo in photos for view in variants(photo, rng)[1:]]
    views += [photo.mirrored().zoomed(rng) for photo in taught]
    return _with_judge(layers.export(), views + drawings[:150], teacher.cache, rng)


def _with_judge(parameters, items, cache, rng):
    model, cases = RegionModel(parameters, cache), []
    for item in items:
        _, evidence = model.look_at(item, rng.choice([1000, 2000, 2000, 2000, 2000, 5000]))
        cases.append(Case.of(evidence.regions(), evidence.graph.nodes, item.truths))
    return parameters | fit_judge(cases, rng)
