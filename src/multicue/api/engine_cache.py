"""An LRU cache of one file's search engines, keyed by their options."""

from collections.abc import Mapping
from functools import lru_cache, partial
from typing import Any

from multicue.search.engine import SearchEngine
from multicue.search.options import check_options, is_cacheable
from multicue.search.resources import ModelResources

ENGINE_CACHE_SIZE = 256


class EngineCache:
    """The cache has no reference cycle, so deleting it unmaps the file immediately."""

    def __init__(self, resources: ModelResources, engine_type: type[SearchEngine]) -> None:
        self._create_engine = partial(engine_type, resources)
        # The cache is typed because 1 == True, and only one of them may pass an option's check.
        self._get_cached_engine = lru_cache(ENGINE_CACHE_SIZE, typed=True)(
            partial(_create_cacheable_engine, self._create_engine)
        )

    def get_engine(self, options: Mapping[str, Any]) -> SearchEngine:
        try:
            return self._get_cached_engine(**options)
        except TypeError:  # A value in `options` is unhashable, mutable, an iterator, or of the wrong type.
            checked_options = check_options(options)
        if all(map(is_cacheable, checked_options.values())):
            return self._get_cached_engine(**checked_options)
        return self._create_engine(checked_options)


def _create_cacheable_engine(create_engine: partial[SearchEngine], /, **options: Any) -> SearchEngine:
    if not all(map(is_cacheable, options.values())):
        raise TypeError(f"options must have only cacheable values, but one of {list(options)} is not cacheable")
    return create_engine(check_options(options))
