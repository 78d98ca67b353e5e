"""Every recipe runs for a few steps on two photos, and gives files that the product can use."""

import json

import numpy as np
import pytest
from PIL import Image

from segmenter.models import Model, shipped
from tests.quality.cases import outlined

torch = pytest.importorskip("torch")
pytest.importorskip("onnxscript")
pytest.importorskip("transformers")

from training.__main__ import RECIPES, build  # noqa: E402
from training.cards import CARDS  # noqa: E402
from training.networks import MaskNetwork  # noqa: E402
from training.pretrained import mobilenet  # noqa: E402
from training.workshop import exported  # noqa: E402

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning")


@pytest.fixture(scope="module")
def tiny_data(tmp_path_factory):
    root = tmp_path_factory.mktemp("data")
    (astronaut, regions), _, (coffee, cup), _ = outlined()
    for path, pixels in {
        "bsds500/train/images/a.jpg": astronaut,
        "bsds500/train/truth/a_1.png": regions,
        "ecssd/images/b.jpg": coffee,
        "ecssd/masks/b.png": cup == cup.max(),
        "duts/DUTS-TR-Image/c.jpg": coffee,
        "duts/DUTS-TR-Mask/c.png": cup == cup.max(),
        "objects/train/images/d.jpg": astronaut,
        "counting/train/images/e.png": coffee,
        "counting/train/labels/e.png": cup,
    }.items():
        (root / path).parent.mkdir(parents=True)
        Image.fromarray(pixels).resize((240, 192), Image.Resampling.NEAREST).save(root / path)
    outline = {
        "image_id": 1,
        "iscrowd": 0,
        "area": 6000,
        "segmentation": [[20, 190, 99, 9, 150, 190]],
    }
    listed = {"images": [{"id": 1, "file_name": "d.jpg"}], "annotations": [outline]}
    (root / "objects/train/objects.json").write_text(json.dumps(listed))
    return root


def shapes(model):
    session = model._session
    ends = [*session.get_inputs(), *session.get_outputs()]
    return [(end.name, [side for side in end.shape if isinstance(side, int)]) for end in ends]


@pytest.mark.parametrize("recipe", RECIPES)
def test_a_recipe_gives_files_that_fit_in_place_of_the_shipped_ones(recipe, tiny_data, tmp_path):
    build(recipe, tiny_data, tmp_path, tiny_data / "features", effort=1e-6)
    built = {path.stem: path.read_bytes() for path in tmp_path.glob("*.onnx")}
    assert built.keys() == {n for n, card in CARDS.items() if card["recipe"].endswith(f" {recipe}")}
    for name, data in built.items():
        assert Model(data).card == CARDS[name]
        assert shapes(Model(data)) == shapes(shipped(name))
        assert b"heads.py" not in data  # a stack trace would name the paths of this machine


def test_an_exported_network_agrees_with_its_module_at_any_size():
    torch.manual_seed(0)
    network = MaskNetwork(mobilenet((8, 16, 16, 16, 16)))
    with torch.no_grad():
        for _ in range(20):  # so that the batch norms have something to fold
            network.logits(torch.rand(2, 3, 64, 64) / 2)
        for parameter in network.parameters():
            parameter += 0.05 * torch.randn_like(parameter) * parameter.requires_grad
        model = Model(exported("learned_object", network))
        for shape in ((32, 32), (96, 160)):
            lab = torch.rand(3, *shape) / 2
            expected = network.eval()(lab)
            assert expected.std() > 0.01
            np.testing.assert_allclose(model(lab.numpy())[0], expected, atol=0.01)
