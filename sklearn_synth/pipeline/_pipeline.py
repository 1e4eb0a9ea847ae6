"""A Pipeline that passes a changed y on to later steps."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from inspect import signature
from typing import Any, Self

from sklearn import get_config, pipeline
from sklearn.base import clone
from sklearn.utils import Tags, get_tags
from sklearn.utils.metadata_routing import MetadataRouter
from sklearn.utils.metaestimators import available_if

from sklearn_synth._random import walk
from sklearn_synth._sklearn import fit_context
from sklearn_synth.corruption._base import Corruptor
from sklearn_synth.corruption._chains import is_passthrough, is_sampler, separate_seeds
from sklearn_synth.pipeline._fitting import FitPass, add_samplers, holds_sampler

_TRANSFORM_INPUT = signature(pipeline.Pipeline).parameters["transform_input"].default


class Pipeline(pipeline.Pipeline):
    """A scikit-learn Pipeline whose steps may change y while it is fitted.

    A step that has ``fit_resample``, such as :class:`~sklearn_synth.LabelFlipper` or a
    sampler of imbalanced-learn, runs during `fit`, and later steps train on what it
    returns. Prediction and scoring skip it, so held-out labels stay clean. Without such
    a step, this is :class:`sklearn.pipeline.Pipeline`.

    Parameters
    ----------
    steps : list of (str, estimator)
        Named transformers and samplers in any order, then the final estimator.
    transform_input : list of str, default as in scikit-learn
        Fit parameters that earlier transformers are applied to; samplers are not. Any
        but the default (``X_val`` from scikit-learn 1.10 on) needs metadata routing.
    memory : str or joblib.Memory, default=None
        Where to cache fitted transformers and samplers. A cached step is not run again
        on the same data, so even an unseeded one then repeats its draw.
    verbose : bool, default=False
        If True, print the time that each step takes to fit.

    See Also
    --------
    make_pipeline : The same, with the steps named for you.
    CorruptedTargetClassifier : Label noise inside any other pipeline.

    Notes
    -----
    One of these pipelines may be any step of another. Where the changed y would be
    lost, it raises: in `fit_transform`, hence in a ColumnTransformer, a FeatureUnion or
    the middle of scikit-learn's Pipeline, and in a `fit` with no step after the last
    sampler. `fit_resample` returns both X and y.

    Corruptors do independent damage even if they have one class and one seed, also in
    nested estimators: the later one draws from a derived seed, shown in its ``seed_``.

    Fit parameters with an entry for each row, such as ``sample_weight``, reach later
    steps aligned. A sampler that returns a new X must say where its rows came from, in
    ``sample_indices_``; otherwise passing such a parameter is an error.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> from sklearn_synth import LabelFlipper, Pipeline
    >>> X, y = load_iris(return_X_y=True)
    >>> flipper = LabelFlipper(0.2, random_state=0)
    >>> pipe = Pipeline([("noise", flipper), ("tree", DecisionTreeClassifier())])
    >>> pipe.fit(X, y).score(X, y)  # the tree has learned the wrong labels by heart
    0.8
    """

    # To all that the parent does after the fit, a sampler is "passthrough".
    def _iter(self, with_final: bool = True, filter_passthrough: bool = True) -> Any:
        steps = super()._iter(with_final, filter_passthrough)
        return (s for s in steps if not (filter_passthrough and is_sampler(s[-1])))

    @property
    def _final_estimator(self) -> Any:
        final = super()._final_estimator
        return "passthrough" if is_sampler(final) else final

    def _validate_steps(self) -> None:
        self._validate_names([name for name, _ in self.steps])
        others = [(name, None if is_sampler(s) else s) for name, s in self.steps]
        pipeline.Pipeline(others)._validate_steps()

    @contextmanager
    def _fitting(self, X: Any, with_last: bool = False) -> Iterator[None]:
        """Check the steps. With `with_last`, the last one must pass y on too."""
        for name, step in self.steps if with_last else self.steps[:-1]:
            if holds_sampler(step) and not isinstance(step, Pipeline):
                raise TypeError(
                    f"Step {name!r} is a Pipeline that changes y, and later steps "
                    "would not see the change. Build it with "
                    "sklearn_synth.make_pipeline."
                )
        for name, step in self.steps:
            if is_sampler(step) and hasattr(step, "transform"):
                raise TypeError(
                    f"Step {name!r} has both fit_resample and transform, so it is "
                    "unclear which should run. Split it into two steps."
                )
        self.steps: list = list(self.steps)  # A fit may replace some.
        self._validate_steps()
        is_set = self.transform_input and self.transform_input != _TRANSFORM_INPUT
        if is_set and not get_config()["enable_metadata_routing"]:
            raise ValueError(
                "transform_input needs metadata routing. Call "
                "sklearn.set_config(enable_metadata_routing=True)."
            )
        self._clone_repeated_corruptors()
        seeds = [(p, p.random_state) for _, p in walk(self) if isinstance(p, Corruptor)]
        try:
            separate_seeds(self, X)
            yield
        finally:
            for corruptor, seed in seeds:
                corruptor.random_state = seed

    def _clone_repeated_corruptors(self) -> None:
        """An object that is used twice could not have a seed for each use."""
        seen: set[int] = set()
        for name, value in self.get_params().items():
            is_chain = name.endswith("__corruptor") and isinstance(value, list)
            if is_chain or isinstance(value, Corruptor):
                own = {id(part) for _, part in walk(value)}
                if own & seen:
                    self.set_params(**{name: clone(value)})
                seen |= own

    @fit_context(prefer_skip_nested_validation=False)
    def fit(self, X: Any, y: Any = None, **params: Any) -> Self:
        """Fit each step on the X and y that the step before it returns.

        Parameters
        ----------
        X : iterable of length n_samples
            Training data.
        y : iterable of length n_samples, default=None
            The clean target. It is not modified.
        **params : dict
            Fit parameters, named ``step__parameter`` or routed as metadata.

        Returns
        -------
        self : Pipeline
            The pipeline, with its steps fitted.
        """
        with self._fitting(X):
            if not holds_sampler(self):
                return super().fit(X, y, **params)
            name, last = [p for p in self.steps if not is_passthrough(p[1])][-1]
            if is_sampler(last):
                raise TypeError(
                    f"No step follows {name!r}, so the y that it changes would be "
                    "dropped. Add an estimator, or call fit_resample to get X and y."
                )
            FitPass(self, "fit", X, y, params).train("fit")
        return self

    @available_if(lambda self: hasattr(self._final_estimator, "fit_predict"))
    @fit_context(prefer_skip_nested_validation=False)
    def fit_predict(self, X: Any, y: Any = None, **params: Any) -> Any:
        """Fit the steps, and call ``fit_predict`` on the last one.

        Parameters
        ----------
        X : iterable of length n_samples
            Training data.
        y : iterable of length n_samples, default=None
            The clean target. It is not modified.
        **params : dict
            Fit parameters, named ``step__parameter`` or routed as metadata.

        Returns
        -------
        y_pred : ndarray
            A prediction for each row that reached the last step.
        """
        with self._fitting(X):
            if not holds_sampler(self):
                return super().fit_predict(X, y, **params)
            return FitPass(self, "fit_predict", X, y, params).train("fit_predict")

    # This must exist in order to raise: without it, scikit-learn calls fit and then
    # transform, and goes on with the clean y.
    @available_if(lambda self: self._can_fit_transform())
    @fit_context(prefer_skip_nested_validation=False)
    def fit_transform(self, X: Any, y: Any = None, **params: Any) -> Any:
        """Fit the steps and return the transformed X, unless a step changes y.

        Parameters
        ----------
        X : iterable of length n_samples
            Training data.
        y : iterable of length n_samples, default=None
            The target.
        **params : dict
            Fit parameters, named ``step__parameter`` or routed as metadata.

        Returns
        -------
        Xt : array-like of shape (n_samples, n_features_out)
            The output of the last step.

        Raises
        ------
        TypeError
            If a step is a sampler. Call `fit_resample` instead.
        """
        if holds_sampler(self):
            raise TypeError(
                "fit_transform returns X alone, so the y that a step of this Pipeline "
                "changes would be dropped. Call fit_resample to get both. To chain it, "
                "make it a step of sklearn_synth.make_pipeline."
            )
        with self._fitting(X):
            return super().fit_transform(X, y, **params)

    @available_if(lambda self: holds_sampler(self) and self._can_fit_transform())
    @fit_context(prefer_skip_nested_validation=False)
    def fit_resample(self, X: Any, y: Any, **params: Any) -> tuple[Any, Any]:
        """Fit the steps, and return the X and y that a further step would train on.

        It is there if a step is a sampler, and the last is not a predictor.

        Parameters
        ----------
        X : iterable of length n_samples
            Training data.
        y : iterable of length n_samples
            The clean target. It is not modified.
        **params : dict
            Fit parameters, named ``step__parameter`` or routed as metadata.

        Returns
        -------
        Xt : array-like of shape (n_samples_out, n_features_out)
            The transformed data.
        yt : array-like of length n_samples_out
            The changed target.
        """
        with self._fitting(X, with_last=True):
            fit = FitPass(self, "fit_transform", X, y, params)
            self._row_changes = fit.row_changes  # for a Pipeline that holds this one
            return fit.resample()

    def get_metadata_routing(self) -> MetadataRouter:
        """Route metadata as the parent does; a sampler also gets what it requests.

        Returns
        -------
        routing : MetadataRouter
            The routing of every step.
        """
        router = super().get_metadata_routing()
        add_samplers(router, self.steps, "fit", "fit_transform", "fit_predict")
        return router

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        # Cross-validation must know to cut a precomputed kernel both ways. Malformed
        # steps are for fit to report.
        with suppress(IndexError, TypeError, ValueError):
            if is_sampler(self[0]):
                tags.input_tags.pairwise = get_tags(self[1:]).input_tags.pairwise
        return tags


def make_pipeline(
    *steps: Any,
    memory: Any = None,
    transform_input: Sequence[str] | None = _TRANSFORM_INPUT,
    verbose: bool = False,
) -> Pipeline:
    """Build a :class:`Pipeline`, with each step named after its class in lower case.

    Parameters
    ----------
    *steps : estimators
        Transformers and samplers in any order, then the final estimator.
    memory : str or joblib.Memory, default=None
        Where to cache fitted transformers and samplers.
    transform_input : list of str, default as in scikit-learn
        Fit parameters, such as ``X_val``, that earlier transformers are applied to.
    verbose : bool, default=False
        If True, print the time that each step takes to fit.

    Returns
    -------
    pipeline : Pipeline
        A pipeline that passes a changed y on to later steps.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.model_selection import cross_val_score
    >>> from sklearn.svm import SVC
    >>> from sklearn_synth import LabelFlipper, make_pipeline
    >>> X, y = load_iris(return_X_y=True)
    >>> pipe = make_pipeline(LabelFlipper(0.2, random_state=0), SVC())
    >>> list(pipe.named_steps)
    ['labelflipper', 'svc']
    >>> bool(cross_val_score(pipe, X, y).mean() > 0.9)  # scored on clean labels
    True
    """
    named = pipeline.make_pipeline(*steps).steps
    return Pipeline(
        named, memory=memory, transform_input=transform_input, verbose=verbose
    )
