import pytest

from silq_operator.evidence import logbook
from silq_operator.study.admission import admit
from tests.runner.rig import codes

MODELS = {
    "responses": "openai/gpt-5",
    "chat": "openai-api/mock/model",
    "anthropic": "anthropic/claude-opus-4-6",
    "gemini": "google/gemini-3-pro-preview",
    "converse": "bedrock/us.anthropic.claude-opus-4-6-v1",
}
RESPONSES, CHAT, ANTHROPIC, GEMINI, CONVERSE = MODELS.values()
OPENROUTER = "openrouter/openai/gpt-5"
PRICES = {"input": 5, "cachedInput": 0.5, "cacheWrite": 6.25, "output": 30}
PRICED = {"pricing": PRICES}

every_protocol = pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)


def admission(rig, report):
    return admit(report.verdict, rig.assignment).state, codes(report)


def waits(rig):
    """What status has said that the session waits for, in order."""
    return list(dict.fromkeys(each.reason for each in rig.records(logbook.ModelFailed)))


def downtime(report, cause):
    return sum(each.end - each.start for each in report.downtime if each.cause == cause)
