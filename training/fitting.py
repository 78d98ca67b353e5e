"""The loop that fits a network."""

import time

import numpy as np
import torch
from torch import nn
from torch.nn import functional


def fit(network, loss_of_batch, steps, rate, decay=0.05, reports=40, checkpoint=None):
    """AdamW on a one-cycle schedule. `loss_of_batch` is told the step, and draws its own batch.

    A run that was broken off goes on from its `checkpoint` file.
    """
    network.train()
    network.to(memory_format=torch.channels_last)
    optimizer = torch.optim.AdamW(network.parameters(), rate, weight_decay=decay, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, rate, total_steps=steps, pct_start=0.05, anneal_strategy="linear"
    )
    done, losses, start = 0, [], time.process_time()
    if checkpoint and checkpoint.exists():
        done, weights, moments = torch.load(checkpoint)
        network.load_state_dict(weights)
        optimizer.load_state_dict(moments)
        schedule.last_epoch = done
    for step in range(done + 1, steps + 1):
        loss = loss_of_batch(step)
        optimizer.zero_grad()
        loss.sum().backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        losses.append(loss.detach().numpy())
        if step % max(1, steps // reports) == 0:
            spent = time.process_time() - start
            print(
                f"step {step}/{steps} loss {np.mean(losses, 0).round(4)} {spent:.0f} s", flush=True
            )
            losses = []
            if checkpoint:
                checkpoint.parent.mkdir(parents=True, exist_ok=True)
                torch.save((step, network.state_dict(), optimizer.state_dict()), checkpoint)
    if checkpoint:
        checkpoint.unlink(missing_ok=True)


def mask_loss(logits, target, weight=None):
    chance = logits.sigmoid()
    shared = (chance * target).sum((1, 2, 3))
    iou = (shared + 10) / ((chance + target).sum((1, 2, 3)) - shared + 10)
    return torch.stack(
        [functional.binary_cross_entropy_with_logits(logits, target, weight), 1 - iou.mean()]
    )
