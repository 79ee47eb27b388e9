"""A model's answers, kept so that asking about the same rows again needs no numpy."""

from array import array
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain, islice

from sdp_hook.model.card import Model
from sdp_hook.support.cache import Cache

Rows = Sequence[Mapping[str, float]]


def _kept(
    cache: Cache, kind: str, model: Model, rows: Rows, compute: Callable[[], Iterable[float]]
) -> list[float]:
    import hashlib  # imported late: a hook does without

    digest = hashlib.sha256(model.forest.raw_bytes())
    digest.update(array("d", chain.from_iterable(model.matrix(rows))))
    stored = cache.kept(f"{kind}/{digest.hexdigest()}", lambda: array("d", compute()).tobytes())
    return array("d", stored).tolist()


def risks_of(cache: Cache, model: Model, rows: Rows) -> list[float]:
    if cache.path is None or model.subject == "change":  # the same change is seldom judged twice
        return model.risks(rows)
    return _kept(cache, "risks", model, rows, lambda: model.risks(rows))


def contributions_of(cache: Cache, model: Model, rows: Rows) -> tuple[float, list[dict[str, float]]]:
    """As `Model.explain` gives them."""
    if cache.path is None:
        return model.explain(rows)

    def flattened() -> Iterable[float]:
        base_value, contributions = model.explain(rows)
        return chain([base_value], *(row.values() for row in contributions))

    numbers, names = iter(_kept(cache, "shap", model, rows, flattened)), model.features
    return next(numbers), [dict(zip(names, islice(numbers, len(names)), strict=True)) for _ in rows]
