"""The recipes of the two region models."""

from segmenter.models import Model
from segmenter.weights.deep import TOKEN_LEVEL
from training.boundaries import Example, fit_network
from training.data import bsds, degraded, scenes, variants, without_copies
from training.features import COMPONENTS, cached_features, principal_components
from training.merging import Case, fit_judge
from training.model import Deep, Learned, region_model
from training.networks import BoundaryNetwork, Extra, PlainEncoder, Projection
from training.pretrained import mobilenet
from training.teacher import model_labelled
from training.workshop import exported

WIDTHS, DEEP_WIDTHS = (16, 24, 32, 48, 64), (16, 24, 64, 96, 128)
TOKENS = Extra(TOKEN_LEVEL, channels=3 * (4 + COMPONENTS), squeezed=96, read=96)


def fit_deep(workshop):
    """First the network alone, then with the backbone's features, then its judge."""
    rng, cache, scaled = workshop.rng, workshop.cache, workshop.scaled
    views = [view for photo in workshop.photos for view in variants(photo, rng)]
    drawings = scenes(scaled(400), rng)
    some = drawings[: scaled(100)]
    components = principal_components([cached_features(p, cache) for p in workshop.photos[::4]])
    files = {"deep_projection": exported("deep_projection", Projection(components))}
    projection = Model(files["deep_projection"])

    def with_tokens(items):
        return [Example.of(one, *projection(cached_features(one, cache))) for one in items]

    network = BoundaryNetwork(PlainEncoder(DEEP_WIDTHS, TOKENS), embedding=16)
    plain = (list(map(Example.of, group)) for group in (views, drawings))
    fit_network(network, *plain, scaled(3000), 6e-3, rng)
    fit_network(network, with_tokens(views), with_tokens(some), scaled(2200), 3e-3, rng)
    files["deep"] = exported("deep", network)
    model = Deep(Model(files["deep"]), projection, cache)
    return files | {"deep_judge": _judge("deep_judge", model, views + some, workshop)}


def fit_learned(workshop):
    """On people's labels, and on the deep model's labels of further photos."""
    rng, photos, scaled = workshop.rng, workshop.photos, workshop.scaled
    unlabelled = without_copies(workshop.objects, photos + bsds(workshop.data / "bsds500" / "val"))
    teacher = region_model("deep", workshop)
    taught = [model_labelled(photo, *teacher) for photo in unlabelled]
    drawings = scenes(scaled(600), rng)
    # People's labels are drawn more often than the model's.
    examples = [Example.of(photo) for photo in photos] * 3
    examples += [
        Example.of(one) for one in taught + [degraded(p, rng) for p in photos + taught[::3]]
    ]
    network = BoundaryNetwork(mobilenet(WIDTHS), embedding=12)
    fit_network(network, examples, [Example.of(one) for one in drawings], scaled(14000), 6e-3, rng)
    data = exported("learned", network)
    # The judge sees the photos changed, so that the network knows them less well.
    views = [view for photo in photos for view in variants(photo, rng)[1:]]
    views += [photo.mirrored().zoomed(rng) for photo in taught] + drawings[: scaled(150)]
    judge = _judge("learned_judge", Learned(Model(data)), views, workshop)
    return {"learned": data, "learned_judge": judge}


def _judge(name, model, items, workshop):
    cases = []
    for item in items:
        _, evidence = model.look_at(item, workshop.rng.choice([1000, 2000, 2000, 2000, 2000, 5000]))
        cases.append(Case.of(evidence.regions(), evidence.graph.nodes, item.truths))
    return fit_judge(name, cases, workshop.scaled(4000), workshop.rng)
