"""The loop that fits a network."""

import time

import numpy as np
import torch
from torch import nn


def fit(network, loss_of_batch, steps, rate, decay=0.05, reports=20):
    """AdamW on a one-cycle schedule. `loss_of_batch` draws its own batch."""
    network.train()
    network.to(memory_format=torch.channels_last)
    optimizer = torch.optim.AdamW(network.parameters(), rate, weight_decay=decay, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, rate, total_steps=steps, pct_start=0.05, anneal_strategy="linear"
    )
    losses, start = [], time.process_time()
    for step in range(1, steps + 1):
        loss = loss_of_batch()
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
