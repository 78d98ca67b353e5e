"""SAM 2.1 tiny, through transformers, in float32 on one thread like our own models."""

from functools import cache

import numpy as np
import torch
from torch.nn.functional import interpolate
from transformers import Sam2Model

NAME, REVISION = "facebook/sam2.1-hiera-tiny", "de431c4043854a71d8101e17995dfe596bf101a5"
SIDE = 1024
MEAN, SPREAD = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])[..., None, None]


@cache
def model() -> Sam2Model:
    torch.set_num_threads(1)
    return Sam2Model.from_pretrained(NAME, revision=REVISION).eval()


class Sam:
    """One photo, encoded. The library's own processor would need torchvision."""

    @torch.inference_mode()
    def __init__(self, image: np.ndarray) -> None:
        self.shape, self.scale = image.shape[:2], SIDE / np.array(image.shape[1::-1])
        planes = torch.from_numpy(image).permute(2, 0, 1)[None] / 255
        planes = interpolate(planes, (SIDE, SIDE), mode="bilinear", antialias=True)
        self.encoded = model().get_image_embeddings((planes - MEAN) / SPREAD)

    def boxed(self, boxes: np.ndarray) -> np.ndarray:
        corners = torch.tensor(boxes * np.tile(self.scale, 2)).float()
        return self._masks(input_boxes=corners[None], multimask_output=False)

    def clicked(self, points: list[tuple[int, int, int]]) -> np.ndarray:
        """As its authors advise: the best of three masks for one click, and one mask for more."""
        clicks = np.array(points)
        return self._masks(
            input_points=torch.tensor(clicks[:, :2] * self.scale).float()[None, None],
            input_labels=torch.tensor(clicks[:, 2] == 1).long()[None, None],
            multimask_output=len(points) == 1,
        )[0]

    @torch.inference_mode()
    def _masks(self, **prompts: object) -> np.ndarray:
        found = model()(image_embeddings=self.encoded, **prompts)
        best = found.iou_scores[0].argmax(1)
        logits = found.pred_masks[0][torch.arange(len(best)), best]
        return (interpolate(logits[None], self.shape, mode="bilinear")[0] > 0).numpy()
