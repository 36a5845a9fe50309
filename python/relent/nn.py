"""Bayesian networks for tables, with scikit-learn's conventions. They take data in any units."""

from __future__ import annotations

import json
import numbers
import os
import secrets
from typing import Any, TypeVar

import numpy as np

from relent import _core
from relent._arguments import Array, real_number, seed_number, whole_number
from relent._estimator import Estimator, column_of, dense_array, finite_array

__all__ = ["BayesianClassifier", "BayesianRegressor"]

_Self = TypeVar("_Self", bound="_Network")


class _Network(Estimator):
    _core_class: Any

    def _targets(self, y: Any) -> Any:
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is "
                             "None")
        return dense_array("y", y)

    def _fit(self, X: Any, table: Array, targets: Array) -> None:
        widths = (self.hidden,) if isinstance(self.hidden, numbers.Real) else self.hidden
        seed = seed_number(self.seed)
        self._model = self._core_class.fit(
            table, targets, [whole_number("each width in hidden", width) for width in widths],
            secrets.randbits(53) if seed is None else seed)
        self._set_columns(table.shape[1], self._names_of(X))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the whole fitted model to one safetensors file, which C++ can load too."""
        self._require_fitted()
        notes = {name: getattr(self, name).tolist() for name in ("classes_", "feature_names_in_")
                 if hasattr(self, name)}
        self._model.save(os.fspath(path), json.dumps(notes))

    @classmethod
    def load(cls: type[_Self], path: str | os.PathLike[str]) -> _Self:
        """Returns the fitted model that `save` has written."""
        model, text = cls._core_class.load(os.fspath(path))
        hidden, seed, inputs, outputs, _ = model.architecture()
        notes = json.loads(text or "{}")
        loaded = cls(tuple(hidden), seed)
        loaded._model = model
        loaded._set_columns(inputs, notes.get("feature_names_in_"))
        if isinstance(loaded, BayesianClassifier):
            loaded.classes_ = np.array(notes.get("classes_", range(outputs)))
        return loaded

    def __getstate__(self) -> dict[str, Any]:
        return {name: value.to_bytes() if name == "_model" else value
                for name, value in vars(self).items()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in state.items():
            setattr(self, name, self._core_class.from_bytes(value) if name == "_model" else value)


class BayesianRegressor(_Network):
    """Predicts numbers, with deviations and intervals that are calibrated on held-out rows.

    `hidden` has the width of each hidden layer. With no `seed`, each fit takes a fresh one.

    >>> x = np.linspace(0, 100, 60).reshape(-1, 1)
    >>> model = BayesianRegressor(seed=1).fit(x, 3 * x[:, 0] + np.sin(x[:, 0]))
    >>> model.predict([[50]]).round(-1)
    array([150.])
    """

    _estimator_type = "regressor"
    _core_class = _core.Regressor

    def fit(self, X: Any, y: Any) -> BayesianRegressor:
        """Trains on a table, and on a target or several for each of its rows."""
        self._fit(X, self._table(X), finite_array("y", self._targets(y)))
        return self

    def _shaped(self, pair: tuple[Array, Array]) -> tuple[Array, Array]:
        *_, outputs, is_flat = self._model.architecture()
        return pair if is_flat else (pair[0].reshape(-1, outputs), pair[1].reshape(-1, outputs))

    def predict(self, X: Any, return_std: bool = False) -> Any:
        """Returns the means, or those and the deviations of new targets, noise included."""
        table = self._table_as_in_fit(X)
        mean, deviation = self._shaped(self._model.with_std(table))
        return (mean, deviation) if return_std else mean

    def predict_interval(self, X: Any, level: float = 0.95) -> tuple[Array, Array]:
        """Returns the lower and upper bounds between which a new target falls with this chance."""
        table = self._table_as_in_fit(X)
        return self._shaped(self._model.interval(table, real_number("level", level)))

    def score(self, X: Any, y: Any) -> float:
        """Returns R², as a mean over the targets."""
        mean = self.predict(X)
        truth = finite_array("y", y).reshape(mean.shape)
        errors, spread = np.mean((truth - mean)**2, axis=0), truth.var(axis=0)
        return float(np.mean(np.where(spread > 0, 1 - errors / np.where(spread > 0, spread, 1),
                                      errors == 0)))


class BayesianClassifier(_Network):
    """Predicts classes of any type, with probabilities that are calibrated on held-out rows.

    >>> x = np.linspace(-3, 3, 40).reshape(-1, 1)
    >>> model = BayesianClassifier(seed=1).fit(x, np.where(x[:, 0] > 0, "high", "low"))
    >>> model.predict([[-2], [2]]).tolist()
    ['low', 'high']
    """

    classes_: Any
    _estimator_type = "classifier"
    _core_class = _core.Classifier

    def fit(self, X: Any, y: Any) -> BayesianClassifier:
        """Trains on a table, and on a label for each of its rows."""
        table, labels = self._table(X), column_of(self._targets(y))
        if labels.dtype.kind == "f" and (finite_array("y", labels) % 1).any():
            raise ValueError("Unknown label type: y is continuous, which is for BayesianRegressor")
        classes, codes = np.unique(labels, return_inverse=True)
        self._fit(X, table, codes.reshape(labels.shape).astype(np.float64))
        self.classes_ = classes
        return self

    def predict_proba(self, X: Any) -> Array:
        """Returns a row of probabilities for each row of X, in the order of `classes_`."""
        table = self._table_as_in_fit(X)
        probabilities: Array = self._model.probabilities(table)
        return probabilities.reshape(len(table), -1)

    def predict(self, X: Any) -> Any:
        """Returns the most probable class of each row."""
        positions = self.predict_proba(X).argmax(axis=1)
        return self.classes_[positions]

    def score(self, X: Any, y: Any) -> float:
        """Returns the share of the rows that it gets right."""
        predicted = self.predict(X)
        return float(np.mean(predicted == dense_array("y", y).reshape(predicted.shape)))
