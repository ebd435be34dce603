"""What `silqctl review` does on a cluster. The operator checks it again."""

import time

from silq_game.errors import SilqError
from silq_operator.api.session import Admission, Session
from silq_operator.cli.cluster import Cluster
from silq_operator.controller.kube import KubeError
from silq_operator.study import recorded
from silq_operator.study.reviewing import Opinion


async def review(
    cluster: Cluster, experiment: str, name: str, opinion: Opinion, reviewer: str | None
) -> Admission:
    reviewer = reviewer or await cluster.username()
    while True:
        session = await cluster.session(experiment, name)
        if (audited := recorded.verdict_of(session)) is None:
            raise SilqError(f"{name} has not been audited")
        reviews = [*session.reviews, opinion.review(audited, reviewer, time.time())]
        change = {
            "metadata": {"resourceVersion": session.metadata.resource_version},
            "reviews": [each.wire() for each in reviews],
        }
        try:
            patched = await cluster.kube.patch("Session", name, change)
        except KubeError as error:
            if error.status != 409:
                raise
        else:
            return recorded.admission_of(Session.model_validate(patched))
