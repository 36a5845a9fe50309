"""scikit-learn's conventions for an estimator, without a need for scikit-learn."""

from __future__ import annotations

import importlib
import sys
import warnings
from typing import Any

import numpy as np

from relent._arguments import Array


def sklearn_class(name: str, otherwise: type[Exception]) -> Any:
    """An exception of scikit-learn's, if the program uses that, since it may want to catch it."""
    if "sklearn" not in sys.modules:
        return otherwise
    return getattr(importlib.import_module("sklearn.exceptions"), name)


def dense_array(name: str, values: Any) -> Any:
    if hasattr(values, "toarray"):
        raise TypeError(f"{name} is sparse, which is not supported; pass {name}.toarray()")
    if hasattr(values, "detach"):
        values = values.detach().cpu()
    if np.ma.isMaskedArray(values) and np.ma.is_masked(values):
        raise ValueError(f"{name} has masked entries; leave them out or fill them")
    array = np.asarray(values)
    if array.dtype.kind == "c":
        raise ValueError(f"Complex data not supported, but {name} is complex")
    return array


def finite_array(name: str, values: Any) -> Array:
    array = np.array(dense_array(name, values), dtype=np.float64, order="C")
    if not np.isfinite(array).all():
        raise ValueError(f"{name} has NaN or inf, first in row "
                         f"{np.argwhere(~np.isfinite(np.atleast_1d(array)))[0][0]}")
    return array


def column_of(labels: Any) -> Any:
    """Flattens a table of one column."""
    if labels.ndim == 2 and labels.shape[1] == 1:
        warnings.warn("A column-vector y was passed when a 1d array was expected",
                      sklearn_class("DataConversionWarning", UserWarning), stacklevel=3)
        return labels[:, 0]
    return labels


class Estimator:
    """The parameters, the tags, and the checks of inputs. Tools look for these messages."""

    hidden: Any
    seed: Any
    n_features_in_: int
    feature_names_in_: Any
    _estimator_type: str

    def __init__(self, hidden: Any = (50,), seed: Any = None) -> None:
        self.hidden, self.seed = hidden, seed

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Returns the arguments of the constructor."""
        return {"hidden": self.hidden, "seed": self.seed}

    def set_params(self, **params: Any) -> Any:
        """Changes arguments of the constructor, for the next `fit`."""
        for name, value in params.items():
            if name not in self.get_params():
                raise ValueError(f"Invalid parameter {name!r}; there are hidden and seed")
            setattr(self, name, value)
        return self

    def __repr__(self) -> str:
        return f"{type(self).__name__}(hidden={self.hidden!r}, seed={self.seed!r})"

    def __sklearn_tags__(self) -> Any:
        utils = importlib.import_module("sklearn.utils")
        is_regressor = self._estimator_type == "regressor"
        return utils.Tags(
            self._estimator_type, utils.TargetTags(required=True, multi_output=is_regressor),
            regressor_tags=utils.RegressorTags() if is_regressor else None,
            classifier_tags=None if is_regressor else utils.ClassifierTags())

    def _require_fitted(self) -> None:
        if not hasattr(self, "n_features_in_"):
            raise sklearn_class("NotFittedError", ValueError)(
                f"This {type(self).__name__} is not fitted yet; call fit or load first")

    def _set_columns(self, count: int, names: list[str] | None) -> None:
        self.n_features_in_ = count
        vars(self).pop("feature_names_in_", None)
        if names is not None:
            self.feature_names_in_ = np.array(names, dtype=object)

    @staticmethod
    def _names_of(X: Any) -> list[str] | None:
        names = list(getattr(X, "columns", ()))
        return names if names and all(isinstance(name, str) for name in names) else None

    @staticmethod
    def _table(X: Any) -> Array:
        table = finite_array("X", X)
        if table.ndim != 2:
            raise ValueError(f"X must have rows and columns, but its shape is {table.shape}. "
                             "Reshape your data: X.reshape(-1, 1) makes one column")
        if table.shape[1] == 0:
            raise ValueError(f"X has 0 feature(s) (shape={table.shape}) while a minimum of 1 is "
                             "required.")
        return table

    def _table_as_in_fit(self, X: Any) -> Array:
        self._require_fitted()
        names, known = self._names_of(X), getattr(self, "feature_names_in_", None)
        if names is not None and known is not None and names != list(known):
            raise ValueError("The feature names should match those that were passed during fit, in "
                             f"their order: {list(known)}, but they are {names}")
        table = self._table(X)
        if table.shape[1] != self.n_features_in_:
            raise ValueError(f"X has {table.shape[1]} features, but {type(self).__name__} is "
                             f"expecting {self.n_features_in_} features as input")
        return table
