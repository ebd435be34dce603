"""Prometheus metrics, worked out from the stores at each scrape."""

import time
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from silq_operator.controller.context import Context
from silq_operator.controller.queue import WorkQueue


@dataclass(eq=False)
class Metrics(Collector):
    context: Context
    queues: Mapping[str, WorkQueue]

    def collect(self) -> Iterator[Metric]:
        experiments = self.context.experiments.everything()
        yield _gauge(
            "silq_experiments",
            "Experiments in each phase.",
            "namespace phase",
            Counter((each.metadata.namespace, each.status.phase) for each in experiments),
        )
        yield _gauge(
            "silq_unacknowledged",
            "Notices that hold back an experiment's launches.",
            "namespace experiment",
            {
                (each.metadata.namespace, each.metadata.name): len(each.status.unacknowledged)
                for each in experiments
            },
        )
        yield _gauge(
            "silq_sessions",
            "Sessions in each phase and state of admission.",
            "namespace experiment phase admission",
            Counter(
                (
                    each.metadata.namespace,
                    each.spec.experiment,
                    each.status.phase,
                    each.status.admission.state,
                )
                for each in self.context.sessions.everything()
            ),
        )
        yield _gauge(
            "silq_session_idle_seconds",
            "Time since a running session was last seen to press a key.",
            "namespace session",
            {
                key: time.time() - at
                for key, games in list(self.context.games.items())
                if (at := games.last_key_at)
            },
        )
        yield _gauge(
            "silq_spend_usd",
            "The least that an experiment's sessions have cost so far.",
            "namespace experiment",
            {
                (each.metadata.namespace, each.metadata.name): spend.at_least_usd
                for each in experiments
                if (spend := each.status.spend)
            },
        )
        errors = CounterMetricFamily("silq_reconcile_errors", "Passes that failed.", labels=["queue"])
        for name, queue in self.queues.items():
            errors.add_metric([name], queue.errors)
        yield errors


def _gauge(name: str, meaning: str, labels: str, values: Mapping[Any, float]) -> Metric:
    gauge = GaugeMetricFamily(name, meaning, labels=labels.split())
    for key, value in values.items():
        gauge.add_metric(key, value)
    return gauge
