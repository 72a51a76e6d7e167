"""Importance sampling of the windows that the encoder's backward pass computes.

After the first epoch, a few windows of a batch account for nearly all of its gradient. `sample_window_gradients`
sets the gradients of most others to zero, and `apply_linear` skips their rows in its matrix products.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional


def sample_window_gradients(gradients: Tensor, threshold_ratio: float) -> Tensor:
    """Return an unbiased estimate of `gradients` [window, token, hidden] in which most small windows are zero.

    The threshold is `threshold_ratio` times the root mean square of the windows' norms. A window with a lower norm
    is kept with probability `norm / threshold`, and is then scaled up to the threshold. The expected squared error
    is at most `threshold_ratio ** 2 / 4` times the squared norm of `gradients`.
    """
    norms = torch.linalg.vector_norm(gradients, dim=(1, 2), keepdim=True)
    threshold = threshold_ratio * norms.square().mean().sqrt()
    is_kept = torch.rand_like(norms) * threshold < norms
    return gradients * torch.where(is_kept, (threshold / norms).clamp(min=1), 0)


def apply_linear(layer: nn.Linear, inputs: Tensor) -> Tensor:
    """Return `layer(inputs)` for `inputs` [row, feature], with a backward pass that skips rows without gradient."""
    outputs: Tensor = _RowSparseLinear.apply(inputs, layer.weight, layer.bias)  # type: ignore[no-untyped-call]
    return outputs


class _RowSparseLinear(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        if torch.is_autocast_enabled(inputs.device.type):
            # Cast here, so that the backward pass reuses the casts. Autograd casts the gradients back.
            dtype = torch.get_autocast_dtype(inputs.device.type)
            inputs, weight = inputs.to(dtype), weight.to(dtype)
        context.save_for_backward(inputs, weight)
        return functional.linear(inputs, weight, bias)

    @staticmethod
    def backward(context: Any, gradients: Tensor) -> tuple[Tensor | None, Tensor | None, Tensor]:
        inputs, weight = context.saved_tensors
        needs_input_gradients, needs_weight_gradients, _ = context.needs_input_grad
        row_indices = torch.linalg.vector_norm(gradients, dim=1).nonzero()[:, 0]
        gradients = gradients.index_select(0, row_indices)
        input_gradients = weight_gradients = None
        if needs_input_gradients:
            input_gradients = torch.zeros_like(inputs).index_copy_(0, row_indices, gradients @ weight)
        if needs_weight_gradients:
            weight_gradients = gradients.T @ inputs.index_select(0, row_indices)
        return input_gradients, weight_gradients, gradients.sum(0)
