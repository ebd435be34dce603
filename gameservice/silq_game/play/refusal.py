"""The reasons for which a request stops before all its keys are played."""


class Refusal(Exception):
    """An error for the player. The message says what to do next."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class BatchStopped(Exception):
    """Not an error: the player should look before the rest is sent."""
