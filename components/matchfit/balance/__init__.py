"""More rows for the rare classes. A sampler is a step inside the fold, never before the split."""

from matchfit.balance.ctgan import CTGANSampler
from matchfit.balance.smote import SMOTESampler

__all__ = ["CTGANSampler", "SMOTESampler"]
