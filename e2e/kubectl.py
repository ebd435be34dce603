"""A cluster as its users reach it."""

import json
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import yaml

MANIFESTS = Path(__file__).parents[1] / "manifests"
PATIENCE = 240


def shipped(name, **spec):
    document = yaml.safe_load((MANIFESTS / f"{name}.yaml").read_text())
    return document | {"spec": document["spec"] | spec}


class Refused(Exception):
    pass


@dataclass
class Kubectl:
    namespace: str

    def __call__(self, *arguments, stdin=None):
        command = ["kubectl", "--namespace", self.namespace, *arguments]
        done = subprocess.run(command, input=stdin, capture_output=True, text=True)
        if done.returncode:
            raise Refused(done.stderr)
        return done.stdout

    def apply(self, document, *options):
        return self("apply", "--filename", "-", *options, stdin=json.dumps(document))

    def get(self, *what):
        found = json.loads(self("get", *what, "--output", "json"))
        return found.get("items", found)

    def table(self, kind):
        """The rows of `kubectl get`, by column. No cell may be empty."""
        header, *rows = (line.split() for line in self("get", kind).splitlines())
        return [dict(zip(header, row, strict=True)) for row in rows]

    def wait(self, resource, condition):
        for each in ("create", condition):
            self("wait", resource, f"--for={each}", f"--timeout={PATIENCE}s")
        return self.get(resource)

    def wait_for_reason(self, resource, reason):
        return self.wait(resource, f'jsonpath={{.status.conditions[?(@.type=="Complete")].reason}}={reason}')

    def wait_for_none(self, kinds):
        deadline = time.monotonic() + PATIENCE
        while left := self("get", kinds, "--output", "name"):
            assert time.monotonic() < deadline, left
            time.sleep(0.5)


def condition(resource, name):
    return next(each for each in resource["status"]["conditions"] if each["type"] == name)
