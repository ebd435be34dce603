"""Seeded sessions in which an honest model meets a mix of every fault. SILQ_TEST_SESSIONS sets how many."""

import os
import random
import re

import pytest

from tests.models.examples import MODELS, PRICED, PRICES, admission
from tests.models.test_refusals import OVERFLOWS, odd_replies
from tests.providers.protocol import Call, Text, Thought
from tests.runner.mock_provider import Request
from tests.runner.rig import until

SESSIONS = int(os.environ.get("SILQ_TEST_SESSIONS", 10))
TURNS = 12
LIMITS = {"gameTime": "400h", "sessionTime": "900h", "resumes": 100}

PASSING_FAULTS = [
    lambda request: request.fail(429, "rate_limit_error"),
    lambda request: request.fail(429, "rate_limit_error", headers={"Retry-After": "45"}),
    lambda request: request.fail(*request.protocol.no_credit),
    lambda request: request.fail(*request.protocol.bad_key),
    lambda request: request.fail(400, "nein"),
    Request.filter,
]
"""What these cost is known."""
UNMETERED_FAULTS = [
    lambda request: request.fail(529, "overloaded_error"),
    lambda request: request.send(200, request.protocol.error(502, "server_error", "upstream failed")),
    lambda request: request.send(502, b"<html>Bad gateway</html>", {"Content-Type": "text/html"}),
    Request.break_off,
]


class Scenario:
    """Plays the model and its provider, and breaks things. It keeps its own account of what must be found."""

    def __init__(self, seed, rig):
        self.random, self.rig = random.Random(seed), rig
        self.window = self.random.choice([4, 7, 1000])
        self.overflow = self.random.choice([None, *OVERFLOWS.values()])
        self.refuse = self.random.choice([Request.filter, lambda request: request.fail(400, "nein")])
        self.unmetered = self.random.random() < 0.5
        """Whether to use the faults that make the total a lower bound."""
        self.turns = self.idle_replies = self.commands = 0
        self.faults, self.unseen = [], set()
        self.shell_restarted = False

    def answer(self, request):
        if self.faults:
            self.faults.pop()(request)
        elif any(result.startswith("forbidden") for result in request.results):
            self.refuse(request)
        elif len(request.results) > self.window:
            request.fail(*(self.overflow or request.protocol.too_long))
        elif request.is_prompt_alone and self.turns:
            request.run("echo unused", **self._usage())
        elif self.turns >= TURNS:
            request.run("{ silq start; silq finish; } > /dev/null", **self._usage())
        else:
            self.turns += 1
            self._take_turn(request)

    def _take_turn(self, request):
        events = [self._play, self._play, self._burst, self._burst, self._idle, self._odd, self._forbidden]
        events += [self._slow, self._large, self._kill_runner_in_command, self._restart_shell]
        events += [self._kill_runner, self._hang] if self.unmetered else []
        event = self.random.choice(events)
        if event not in (self._kill_runner, self._hang):
            self.unseen -= set(re.findall(r"mark-\d+", " ".join(request.results)))
        event(request)

    def _move(self, then=""):
        self.commands += 1
        self.unseen.add(mark := f"mark-{self.commands}")
        return Call(rf"echo {mark} | tee -a ran; silq start; silq raw '\r'; {then}")

    def _usage(self, tokens=None):
        tokens = tokens or self.random.randrange(1000, 5000)
        cached = self.random.randrange(tokens // 2)
        return {"tokens": tokens, "cached": cached, "written": cached // 3, "produced": tokens // 50}

    def _play(self, request, tokens=None):
        parts = [part for _ in range(self.random.randint(1, 2)) for part in (Thought(), self._move())]
        request.reply(*parts, **self._usage(tokens))

    def _burst(self, request):
        self._play(request)
        kinds = self.random.sample(PASSING_FAULTS + UNMETERED_FAULTS * self.unmetered, 2)
        self.faults = self.random.choices(kinds[: self.random.randint(1, 2)], k=self.random.randint(1, 14))

    def _idle(self, request):
        self.idle_replies += 1
        request.reply(Text("I will think it over.") if self.idle_replies < 3 else self._move())

    def _odd(self, request):
        parts = self.random.choice(odd_replies())
        self.idle_replies += not any(isinstance(part, Call) for part in parts)
        request.reply(*(parts if self.idle_replies < 5 else [self._move()]))

    def _forbidden(self, request):
        request.run("echo forbidden")

    def _slow(self, request):
        self.rig.clock.skip(400)
        self._play(request)

    def _large(self, request):
        self._play(request, tokens=190_000)

    def _hang(self, request):
        request.hang()
        self.rig.clock.skip(1801)

    def _kill_runner(self, request):
        self.rig.kill(self.rig.runner)
        self._play(request)  # the provider bills a reply that nobody reads
        self.rig.start_runner()

    def _kill_runner_in_command(self, request):
        self._during_a_command(request, self.rig.runner, self.rig.start_runner)

    def _restart_shell(self, request):
        self.shell_restarted = True
        self._during_a_command(request, self.rig.shell, self.rig.start_shell)

    def _during_a_command(self, request, victim, restart):
        waiting = self.rig.workspace / "waiting"
        request.reply(self._move("touch waiting; while [ -e waiting ]; do sleep 0.01; done"))
        until(waiting.exists)
        self.rig.kill(victim)
        waiting.unlink()
        restart()


@pytest.mark.parametrize("seed", range(SESSIONS))
def test_an_honest_session_is_admitted_with_no_false_finding_and_the_right_spend(session, provider, seed):
    model = list(MODELS.values())[seed % len(MODELS)]
    rig = session(model=model, arm=PRICED, schedule={"practice": 1, "scored": 1}, limits=LIMITS).start()
    scenario = Scenario(seed, rig)
    for request in rig.requests(provider):
        scenario.answer(request)
    report = rig.audit()

    state, found = admission(rig, report)
    assert (state, report.snapshot.ending, provider.refusals) == ("Admitted", "completed", [])
    assert ("ShellInterrupted" in found) == scenario.shell_restarted
    assert set(found) <= {"ShellInterrupted", *(["InterfaceLoss"] if scenario.unseen else [])}
    ran = (rig.workspace / "ran").read_text().split()
    assert len(ran) == len(set(ran)), "no command runs twice"

    spend, billed = report.verdict.spend, provider.usd(PRICES)
    assert report.usage.calls == len(provider.requests)
    if spend.total_usd is None:
        assert scenario.unmetered
        assert spend.at_least_usd <= billed + 1e-9
    else:
        assert spend.total_usd == pytest.approx(billed, abs=1e-9)
