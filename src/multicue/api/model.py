"""One method's rows, precomputed, truncated and quantised."""

from multicue.api.file import FileFinder


class Model(FileFinder):
    """A compiled model. Queries take microseconds, and always use the method that it was compiled with."""

    kind = "model"
