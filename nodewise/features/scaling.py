"""Feature scaling, as `model.features` selects it.

scikit-learn's scalers are not used: they round differently, and training would have to import them.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from nodewise.data.matrices import Matrix, as_csr, to_dense


@dataclass(frozen=True)
class FeatureScaler:
    kind: str  # "raw", "row_sum" or "standard"
    centre: np.ndarray  # subtracted from each feature
    scale: np.ndarray  # the divisor of each feature

    @classmethod
    def fit(cls, features: Matrix, kind: str) -> Self:
        """Only the `kind` "standard" depends on `features`, through their mean and deviation."""
        centre, scale = np.zeros(features.shape[1]), np.ones(features.shape[1])
        if kind == "standard" and isinstance(features, np.ndarray):
            centre, scale = features.mean(0, float), features.std(0, float)
        elif kind == "standard":  # centring would make a sparse matrix dense
            values = features.astype(float)
            scale = np.sqrt(np.maximum((values * values).mean(0) - values.mean(0) ** 2, 0))
        scale[scale < 1e-12] = 1
        return cls(kind, centre.astype(np.float32), scale.astype(np.float32))

    def equals(self, other: Self) -> bool:
        pairs = (self.centre, other.centre), (self.scale, other.scale)
        return self.kind == other.kind and all(np.array_equal(*pair) for pair in pairs)

    def __call__(self, features: Matrix) -> Matrix:
        if self.kind == "raw":
            return features
        if self.kind == "row_sum":
            row_sums = abs(features).sum(1)
            scaled = sparse.diags_array(1 / np.where(row_sums > 0, row_sums, 1)) @ features
        elif self.centre.any():
            scaled = (to_dense(features) - self.centre) / self.scale
        else:
            scaled = features @ sparse.diags_array(1 / self.scale)
        return as_csr(scaled) if sparse.issparse(scaled) else to_dense(scaled)
