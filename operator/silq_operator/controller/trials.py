"""A session's Trials. Only the operator writes them and nothing is decided from them, so none is watched."""

from kubernetes.aio.client.api_client import ApiClient

from silq_game.rules.score import Snapshot
from silq_operator.api.session import Session
from silq_operator.api.trial import Trial, TrialSpec
from silq_operator.controller.kube import KubeError
from silq_operator.controller.specs import names
from silq_operator.controller.store import Store
from silq_operator.study import projection
from silq_operator.study.assignment import Assignment


class Games:
    def __init__(self, client: ApiClient) -> None:
        self._trials = Store(client, Trial)
        self._keys = -1
        self.last_key_at: float | None = None
        """When the count of keys was last seen to move, while the clock runs."""

    async def follow(self, session: Session, snapshot: Snapshot | None, now: float) -> None:
        config = Assignment.of(session).config
        for number in range(1, config.games + 1):
            spec = TrialSpec(
                session=session.metadata.name,
                number=number,
                phase=config.place(number)[0],
                engine=session.spec.engine.kind,
            )
            trial = await self._trials.ensure(names.session_child(session, str(number)), spec)
            if not session.owns(trial):
                self._trials.forget(trial.metadata.namespace, trial.metadata.name)
                raise KubeError(409, f"Trial {trial.metadata.name} belongs to an earlier Session")
            if snapshot:
                await self._trials.write_status(trial, projection.trial_status(snapshot.trials[number - 1]))
        if snapshot and snapshot.ending:
            self.last_key_at = None
        elif snapshot and snapshot.lease and (keys := snapshot.keys_played) != self._keys:
            self._keys, self.last_key_at = keys, now
