"""The network that finds one object in a window, from a box, marks and the mask so far."""

import torch
from torch import nn
from torch.nn import functional

from training.networks.mobilenet import LARGE, stages
from training.networks.unet import block, normalized

HINTS, TOKENS = 4, 384
_WIDTHS = 16, 32, 64, 128  # at a half, a quarter, an eighth and a sixteenth of the window
_FROZEN = 3  # the encoder's stages before the hints join. Fitting them would double the cost.
_TRAITS, _HEADS = 16, 4


class Residual(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.change = block(width, width).extend(normalized(width, width, 3))
        nn.init.constant_(self.change[-1].weight, 0.2)

    def forward(self, planes):
        return (planes + self.change(planes)).relu()


class Attention(nn.Module):
    """Lets a hint reach the far end of the object."""

    def __init__(self, width):
        super().__init__()
        self.norm, self.ask = nn.LayerNorm(width), nn.Linear(width, 3 * width)
        self.answer = nn.Linear(width, width)
        self.mix = block(width, width // 2).append(nn.Conv2d(width // 2, width, 1))

    def forward(self, planes):
        cells = planes.flatten(2).mT
        query, key, value = (
            self.ask(self.norm(cells)).unflatten(2, (3, _HEADS, -1)).permute(2, 0, 3, 1, 4)
        )
        heard = (query @ key.mT / query.shape[3] ** 0.5).softmax(3) @ value
        planes = (cells + self.answer(heard.transpose(1, 2).flatten(2))).mT.reshape(planes.shape)
        return planes + self.mix(planes)


class HintNetwork(nn.Module):
    """With `deep`, DINOv2's tokens take the place of the encoder's last stage."""

    def __init__(self, deep):
        super().__init__()
        half, quarter, eighth, sixteenth = _WIDTHS
        self.deep, self.stem = deep, nn.Conv2d(3, 16, 3, 2, 1)
        self.stages = stages(LARGE[:-1] if deep else LARGE, plain=3)
        self.read2 = block(16 + HINTS, half)
        self.read4 = block(24 + 4 * HINTS, quarter)
        self.read8 = normalized(40 + 4 * quarter + 2, eighth, 1).append(Residual(eighth))
        self.steer = nn.Conv2d(eighth, 40, 1)
        self.read16 = normalized(112 + 4 * eighth, sixteenth, 1)
        self.meaning = normalized(TOKENS if deep else 160, sixteenth, 1)
        self.attend = nn.Sequential(*(Attention(sixteenth) for _ in range(3)))
        self.narrow16 = normalized(sixteenth, eighth, 1)
        self.up8 = Residual(eighth)
        self.rough, self.narrow8 = nn.Conv2d(eighth, 1, 1), nn.Conv2d(eighth, quarter, 1)
        self.traits, self.liken = nn.Conv2d(quarter, _TRAITS, 1), nn.Conv2d(_TRAITS, quarter, 1)
        self.up4 = Residual(quarter)
        self.narrow4 = nn.Conv2d(quarter, half, 1)
        self.up2, self.mask = block(half, half), nn.Conv2d(half, 4, 1)
        if deep:
            self.detail = normalized(TOKENS, eighth, 1)
        nn.init.zeros_(self.steer.weight), nn.init.zeros_(self.steer.bias)

    def frozen(self):
        return nn.Sequential(self.stem, self.stages[:_FROZEN])

    def logits(self, rgb, hints, tokens=None):
        """At the window's size, and rough ones at an eighth of it."""
        mean, spread = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])[..., None, None]
        seen2 = self.stages[0](functional.hardswish(self.stem((rgb - mean) / spread)))
        seen4 = self.stages[1](seen2)
        seen8 = self.stages[2](seen4)
        dabs = 3 * functional.max_pool2d(hints[:, 1:3], 3, 1, 1)
        hints = _stacked(2 * hints[:, :1], dabs, 2 * hints[:, 3:]).to(seen2.dtype)
        at2 = self.read2(_stacked(seen2, hints))
        at4 = self.read4(_stacked(seen4, _packed(hints)))
        at8 = self.read8(_stacked(seen8, _packed(at4), _places(seen8)))
        seen16 = self.stages[4](self.stages[3](seen8 + self.steer(at8)))
        at16 = self.read16(_stacked(seen16, _packed(at8)))
        if self.deep:
            at16 = at16 + self.meaning(tokens)
            at8 = at8 + _doubled(self.detail(tokens))
        else:
            at16 = at16 + _doubled(self.meaning(self.stages[5](seen16)))
        at8 = self.up8(at8 + _doubled(self.narrow16(self.attend(at16))))
        rough = self.rough(at8)
        likeness = self.liken(_likeness(self.traits(at4), _doubled(rough)))
        at4 = self.up4(at4 + _doubled(self.narrow8(at8)) + likeness)
        at2 = self.up2(at2 + _doubled(self.narrow4(at4)))
        return functional.pixel_shuffle(self.mask(at2), 2), rough

    def forward(self, *inputs):
        return self.logits(*(planes[None] for planes in inputs))[0][0]


def _likeness(traits, rough):
    """Each trait's distance from the background's mean, less that from the object's."""
    chance = rough.detach().sigmoid()
    inside, outside = (
        (traits * share).mean((2, 3), keepdim=True) / (share.mean((2, 3), keepdim=True) + 1e-3)
        for share in (chance, 1 - chance)
    )
    return (traits - outside).abs() - (traits - inside).abs()


def _places(planes):
    count, _, rows, columns = planes.shape
    down, across = ((torch.arange(side) + 0.5) * 4 / side - 2 for side in (rows, columns))
    grid = torch.stack(torch.meshgrid(down, across, indexing="ij"))
    return grid.expand(count, -1, -1, -1).to(planes.dtype)


def _stacked(*planes):
    return torch.cat(planes, 1)


def _packed(planes):
    return functional.pixel_unshuffle(planes, 2)


def _doubled(planes):
    return functional.interpolate(planes, scale_factor=2, mode="bilinear")
