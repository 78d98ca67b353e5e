"""The loop that fits a network."""

import time

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from torch.optim.lr_scheduler import OneCycleLR


def fit(
    network, loss_of_batch, steps, rate, decay=0.05, reports=40, checkpoint=None, orthogonal=False
):
    """AdamW on a one-cycle schedule. `loss_of_batch` is told the step, and draws its own batch.

    With `orthogonal`, Muon fits the convolutions between the first and the last. A run that was
    broken off goes on from its `checkpoint` file.
    """
    network.train()
    network.to(memory_format=torch.channels_last)
    free = [p for p in network.parameters() if p.requires_grad]
    kernels = [p for p in free if orthogonal and p.ndim == 4 and len(p) >= 16][1:]
    others = [p for p in free if not any(p is kernel for kernel in kernels)]
    optimizers = [torch.optim.AdamW(others, rate, weight_decay=decay, fused=True)]
    if matrices := [_matrix(kernel.detach()) for kernel in kernels]:
        optimizers.append(torch.optim.Muon(matrices, rate, decay, adjust_lr_fn="match_rms_adamw"))
    schedules = [
        OneCycleLR(optimizer, rate, total_steps=steps, pct_start=0.05, anneal_strategy="linear")
        for optimizer in optimizers
    ]
    parts, done, losses, start = [network, *optimizers, *schedules], 0, [], time.process_time()
    if checkpoint and checkpoint.exists():
        done, states = torch.load(checkpoint)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
    for step in range(done + 1, steps + 1):
        loss = loss_of_batch(step)
        network.zero_grad()
        loss.sum().backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        for matrix, kernel in zip(matrices, kernels, strict=True):
            matrix.grad = _matrix(kernel.grad)
        for part in parts[1:]:
            part.step()
        losses.append(loss.detach().numpy())
        if step % max(1, steps // reports) == 0:
            spent = time.process_time() - start
            print(
                f"step {step}/{steps} loss {np.mean(losses, 0).round(4)} {spent:.0f} s", flush=True
            )
            losses = []
            if checkpoint:
                checkpoint.parent.mkdir(parents=True, exist_ok=True)
                torch.save((step, [part.state_dict() for part in parts]), checkpoint)
    if checkpoint:
        checkpoint.unlink(missing_ok=True)


def _matrix(kernel):
    """A view, as Muon takes matrices alone."""
    return kernel.permute(0, 2, 3, 1).view(len(kernel), -1)


def batch(arrays):
    return torch.from_numpy(np.stack(arrays)).contiguous(memory_format=torch.channels_last)


def mask_loss(logits, target, weight=None):
    chance = logits.sigmoid()
    shared = (chance * target).sum((1, 2, 3))
    iou = (shared + 10) / ((chance + target).sum((1, 2, 3)) - shared + 10)
    return torch.stack(
        [functional.binary_cross_entropy_with_logits(logits, target, weight), 1 - iou.mean()]
    )
