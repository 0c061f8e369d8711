"""Errors that a user can act on. Each message names its cause, and is shown without a traceback."""


class RedraftError(Exception):
    """Base of every expected failure."""


class DataError(RedraftError):
    """Input that cannot be read, or that is too little to learn from."""


class ConfigError(RedraftError):
    """An unknown key or an impossible value."""


class ModelError(RedraftError):
    """A model directory that cannot be opened or written."""


class StorageError(RedraftError):
    """A folder or an object store that cannot be read or written."""


class ClusterError(RedraftError):
    """A Ray cluster that cannot be reached, lacks what is asked of it, or keeps failing."""


class IndexUnavailableError(RedraftError):
    """The search back end did not answer. Never the same as finding nothing."""
