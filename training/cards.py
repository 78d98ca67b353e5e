"""What each model file records of itself. The product reads `settings` and `pretrained`."""

MOBILENET = {"timm/mobilenetv3_small_100.lamb_in1k": "76b303ec28c466e9df37f4745dfb7aef20ab87ae"}
MOBILENET_LARGE = {"timm/mobilenetv3_large_100.ra_in1k": "96f46a1c52932f27492dff66c72378eb99b443a7"}
DINOV2 = {"facebook/dinov2-small": "ed25f3a31f01632728cabb09d1542f84ab7b0056"}

_SCENES, _BSDS = "generated scenes", "BSDS500 train"
_TAUGHT = [_BSDS, _SCENES, "ECSSD's first 400 less those in BSDS500, model-labelled by deep"]
_OBJECTS = ["DUTS-TR", "ECSSD's first 400", _SCENES]
_HINTED = ["344 photos of COCO", "DUTS-TR", "collages of them", _SCENES, "simulated hints"]
_NUCLEI = ["2018 Data Science Bowl, 421 images", _SCENES]
_DEEP = ["deep_projection", "deep", "deep_judge"]

# An edge's log weight by its level. Steep up to the level at which a boundary counts, so that its
# strength decides. Flat beyond, so that among sure boundaries size decides.
_WEIGHTS = {"levels": [0, 0.64, 1], "log_weights": [0, -16, -18.5]}
# The share of people under which regions merge, round by round. Fewer harm the cut-outs from a box.
_ROUNDS = [0.03, 0.05, 0.08, 0.12, 0.16, *(n / 20 for n in range(4, 13)), 0.67, 0.75, 0.85]


def _card(recipe, data, settings, depends_on=(), pretrained=None):
    return {
        "recipe": f"python -m training DATA {recipe}",
        "data": data,
        "depends_on": list(depends_on),
        "pretrained": pretrained or {},
        "settings": settings,
    }


CARDS = {
    "deep_projection": _card("deep", [_BSDS], {}, pretrained=DINOV2),
    "deep": _card("deep", [_BSDS, _SCENES], {"view_pixels": 480 * 320}, _DEEP[:1]),
    "deep_judge": _card(
        "deep", [_BSDS, _SCENES], _WEIGHTS | {"threshold": 3e-8, "rounds": _ROUNDS}, _DEEP[:2]
    ),
    "learned": _card("learned", _TAUGHT, {"view_pixels": 352 * 224}, _DEEP, MOBILENET),
    "learned_judge": _card(
        "learned", _TAUGHT, _WEIGHTS | {"threshold": 6e-9, "rounds": _ROUNDS}, ["learned", *_DEEP]
    ),
    "deep_object": _card(
        "deep_object", _OBJECTS, {"sides": [288, 320]}, ["deep_hints", *_DEEP[:1]], MOBILENET_LARGE
    ),
    "deep_hints": _card(
        "deep_hints", _HINTED, {"side": 192, "patches": 15}, _DEEP[:1], MOBILENET_LARGE
    ),
    "learned_object": _card(
        "learned_object", _OBJECTS, {"sides": [224, 320]}, ["learned_hints"], MOBILENET_LARGE
    ),
    "learned_hints": _card("learned_hints", _HINTED, {"side": 192}, pretrained=MOBILENET_LARGE),
    "detail": _card("detail", ["DUTS-TR", _SCENES], {}, ["learned_object"]),
    "counter": _card("counter", _NUCLEI, {}),
    "quick_counter": _card("quick_counter", _NUCLEI, {}, ["counter"]),
    "describer": _card("describer", ["ImageNet-1k"], {}, pretrained=MOBILENET_LARGE),
    "things": _card(
        "things",
        [_SCENES, f"{_BSDS}, as having no things"],
        {"least_pixels": 256**2, "most_pixels": 1024**2},
    ),
}
