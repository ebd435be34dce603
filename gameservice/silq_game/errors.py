"""Failures that a user can act on. `silqctl` prints their message and no traceback."""


class SilqError(Exception):
    """The root of the tree; the message names the cause."""


class InstallationError(SilqError):
    """A directory is not a Sil-Q installation that the adapter can drive."""


class EngineError(SilqError):
    """The game process failed for a reason that is not the player's."""


class GameFault(EngineError):
    """The game quit or crashed by its own doing, as it would again on the same keys."""


class StateError(SilqError):
    """A state directory cannot be served: it is in use, or was made with other settings."""


class JournalError(SilqError):
    """A journal is malformed, its hash chain is broken, or its records break the rules."""


class ReplayError(SilqError):
    """The game, given the journal's keys, does not do what the journal says it did."""
