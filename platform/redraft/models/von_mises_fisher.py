"""The von Mises-Fisher distribution, of directions near a mean."""

from math import log, sqrt

import torch
from torch import Tensor
from torch.nn import functional


def sample_near(mean_bd: Tensor, kappa: float) -> Tensor:
    """One unit vector for each unit vector of `mean_bd`, through which gradients pass."""
    cosine_b1 = _cosines(len(mean_bd), mean_bd.shape[1] - 1, kappa).to(mean_bd)[:, None]
    noise_bd = torch.randn_like(mean_bd)
    aside_bd = functional.normalize(noise_bd - (noise_bd * mean_bd).sum(dim=1, keepdim=True) * mean_bd)
    return cosine_b1 * mean_bd + (1 - cosine_b1**2).sqrt() * aside_bd


def _cosines(count: int, m: int, kappa: float) -> Tensor:
    """Wood's rejection sampler, on the sphere of `m` dimensions."""
    b = m / (2 * kappa + sqrt(4 * kappa**2 + m**2))
    mode = (1 - b) / (1 + b)
    bound = kappa * mode + m * log(1 - mode**2)
    accepted_n = torch.empty(0)
    while len(accepted_n) < count:
        draws_n = torch.distributions.Beta(m / 2, m / 2).sample((2 * count,))
        cosines_n = (1 - (1 + b) * draws_n) / (1 - (1 - b) * draws_n)
        passes_n = kappa * cosines_n + m * (1 - mode * cosines_n).log() - bound >= torch.rand(2 * count).log()
        accepted_n = torch.cat([accepted_n, cosines_n[passes_n]])
    return accepted_n[:count]


def divergence_from_uniform(kappa: float, dimensions: int) -> float:
    """In nats. It does not depend on the mean."""
    from scipy.special import hyp0f1

    half, argument = dimensions / 2, kappa**2 / 4
    # Bessel functions of high order underflow; I_v(kappa) is hyp0f1(v + 1, argument) * (kappa / 2)^v / gamma(v + 1).
    normaliser = hyp0f1(half, argument)
    mean_cosine = kappa / dimensions * hyp0f1(half + 1, argument) / normaliser
    return float(kappa * mean_cosine - log(normaliser))
