"""Adam and AdamW, through torch's private fused kernel or, without it, public operators.

torch.optim is avoided because it imports torch's compiler, which takes a second, and because its
overhead for one step exceeds a whole epoch on a small graph.
"""

from collections.abc import Iterable, Sequence

import torch
from torch import Tensor

BETA1, BETA2, EPSILON = 0.9, 0.999, 1e-8
Tensors = Sequence[Tensor]


class Adam:
    """An optimizer for one group of parameters. A step never synchronises with the device.

    Args:
        parameters: The tensors to update, all on one device.
        lr: The learning rate.
        weight_decay: The coefficient of the L2 penalty, or of the decoupled decay for "adamw".
        kind: "adam" or "adamw".
    """

    def __init__(
        self, parameters: Iterable[Tensor], lr: float, weight_decay: float, kind: str = "adam"
    ) -> None:
        self.lr, self.weight_decay, self.is_decoupled = lr, weight_decay, kind == "adamw"
        kernel_name = "_fused_adamw_" if self.is_decoupled else "_fused_adam_"
        self.fused_kernel = getattr(torch, kernel_name, None)
        # Each parameter with the first and second moments of its gradient.
        self.states = [(p, torch.zeros_like(p), torch.zeros_like(p)) for p in parameters]
        self.step_count = torch.zeros((), device=self.states[0][0].device)

    def step(self) -> None:
        """Update each parameter that has a gradient, and clear it. Call under `torch.no_grad`."""
        active_states = [(p, p.grad, *moments) for p, *moments in self.states if p.grad is not None]
        if not active_states:
            return
        self.step_count += 1
        parameters, gradients, first_moments, second_moments = zip(*active_states, strict=True)
        if self.fused_kernel is None:
            self._update_unfused(parameters, gradients, first_moments, second_moments)
        else:
            self.fused_kernel(
                parameters,
                gradients,
                first_moments,
                second_moments,
                [],
                [self.step_count] * len(parameters),
                lr=self.lr,
                beta1=BETA1,
                beta2=BETA2,
                weight_decay=self.weight_decay,
                eps=EPSILON,
                amsgrad=False,
                maximize=False,
            )
        for parameter in parameters:
            parameter.grad = None

    def _update_unfused(
        self,
        parameters: Tensors,
        gradients: Tensors,
        first_moments: Tensors,
        second_moments: Tensors,
    ) -> None:
        # The bias corrections are tensors, so that a replay or a CUDA graph recomputes them.
        step_count = self.step_count.double()
        step_size, second_correction = self.lr / (1 - BETA1**step_count), 1 - BETA2**step_count
        for parameter, gradient, first_moment, second_moment in zip(
            parameters, gradients, first_moments, second_moments, strict=True
        ):
            if self.is_decoupled:
                parameter.mul_(1 - self.lr * self.weight_decay)
            else:
                gradient = gradient.add(parameter, alpha=self.weight_decay)
            first_moment.lerp_(gradient, 1 - BETA1)
            second_moment.mul_(BETA2).addcmul_(gradient, gradient, value=1 - BETA2)
            denominator = (second_moment / second_correction).sqrt_().add_(EPSILON)
            parameter.sub_(first_moment * step_size / denominator)
