"""Manifests and their verdicts, which `silqctl plan` and a real API server must both give."""

ARM = {"name": "a", "model": "silq/random"}


def manifest(name="example", **spec):
    return {
        "apiVersion": "silq.dev/v1alpha1",
        "kind": "Experiment",
        "metadata": {"name": name},
        "spec": {"arms": [ARM]} | spec,
    }


def gated(name, on):
    return ARM | {"name": name, "after": {"arm": on, "maxWinRate": 0.5}}


VALID = {
    "only arms": manifest(),
    "a null": manifest(limits={"costUSD": None}),
    "a whole number of dollars": manifest(limits={"costUSD": 100}),
    "cores as a number": manifest(agent={"cpu": 2}),
    "a fraction of a core": manifest(agent={"cpu": "0.5"}),
    "a gate": manifest(mode="Research", arms=[ARM, gated("b", "a")]),
    "prices": manifest(arms=[ARM | {"pricing": {"input": 1.25, "output": 10}}]),
    "the longest names": manifest("n" * 30, arms=[ARM | {"name": "a" * 20}]),
}

# With the words that both refusals must contain.
INVALID = {
    "a misspelt field": (manifest(limits={"gametime": "2h"}), "spec.limits.gametime"),
    "a Python spelling": (manifest(limits={"game_time": "2h"}), "spec.limits.game_time"),
    "a duration without a unit": (manifest(limits={"gameTime": "90"}), "positive duration"),
    "no time": (manifest(limits={"gameTime": "0s"}), "positive duration"),
    "too much time": (manifest(limits={"sessionTime": "1000h"}), "under 1000h"),
    "a quoted number": (manifest(bundles="5"), "spec.bundles"),
    "no scored game": (manifest(schedule={"scored": 0}), "spec.schedule.scored"),
    "a cap of nothing": (manifest(limits={"costUSD": 0}), "spec.limits.costUSD"),
    "no cores": (manifest(agent={"cpu": 0}), "number of cores"),
    "millibytes": (manifest(agent={"memory": "512m"}), "size such as 512Mi"),
    "no arms": (manifest(arms=[]), "spec.arms"),
    "two arms of one name": (manifest(arms=[ARM, ARM]), "spec"),
    "a model without a provider": (manifest(arms=[ARM | {"model": "gpt"}]), "spec.arms[0].model"),
    "unreviewed research": (manifest(mode="Research", review="Waived"), "only in Development"),
    "a gate on no arm": (manifest(arms=[gated("b", "z")]), "must name another arm"),
    "a ring of gates": (manifest(arms=[gated("a", "b"), gated("b", "a")]), "must name another arm"),
    "a name too long for a Service": (manifest("n" * 31), "at most 30"),
    "a name with a dot": (manifest("gpt-5.5"), "letters, digits and dashes"),
}
