"""Why a session in play is waiting for its model."""

from typing import Literal

from silq_game.strict import Strict

WaitReason = Literal[
    "ProviderUnavailable",
    "RateLimited",
    "KeyRefused",
    "CreditExhausted",
    "AccountRefused",
    "ContextTooLong",
    "RequestRefused",
    "ContentFiltered",
    "ReplyUnusable",
]


class ModelWait(Strict):
    """The latest request failed, and the runner will try again."""

    reason: WaitReason
    message: str
    """What the provider said, with any key removed."""
    since: float
    """When the first of the failed requests was made."""

    @property
    def needs_credentials(self) -> bool:
        """Whether a person has to mend the account. No other session launches until then."""
        return self.reason in ("KeyRefused", "CreditExhausted", "AccountRefused")
