"""Copies from sessions' evidence claims, through read-only pods that the user makes."""

import asyncio
import os
import shutil
import subprocess
import tarfile
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path

from silq_game.errors import SilqError
from silq_operator.api.experiment import Experiment
from silq_operator.api.session import Session
from silq_operator.controller.kube import Namespace
from silq_operator.controller.pod_view import PodView
from silq_operator.controller.specs import names, pods, volumes
from silq_operator.study import recorded

_PATIENCE_SECONDS = 300
_READERS_AT_ONCE = 4


@dataclass(frozen=True)
class Claims:
    kube: Namespace
    experiment: Experiment
    _readers: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(_READERS_AT_ONCE))

    @property
    def cache(self) -> Path:
        """It stays, for `inspect view`. It holds seeds, so only its owner may enter."""
        home, meta = (
            Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"),
            self.experiment.metadata,
        )
        root = home / "silq/evidence" / f"{meta.name}-{meta.uid}"
        root.mkdir(mode=0o700, parents=True, exist_ok=True)
        return root.resolve()

    async def copy(self, session: Session, parts: Sequence[str], target: Path) -> None:
        """Replaces `target`, whole or not at all. An unaudited session may have left nothing."""
        name, claim = session.metadata.name, volumes.evidence_name(self.experiment, session)
        images = recorded.plan_of(self.experiment)[0].environment.images
        assert images, "a cluster's plan has images"
        async with self._readers:
            stored = await self.kube.get("PersistentVolumeClaim", claim)
            if (
                not stored
                or stored["status"]["phase"] != "Bound"
                or "deletionTimestamp" in stored["metadata"]
            ):
                if session.status.audit:
                    raise SilqError(f"the evidence of {name} is gone: there is no claim {claim}")
                return
            await self._until_still(session)
            pod = (await self.kube.create(pods.reader(stored, images)))["metadata"]["name"]
            try:
                await self._until_running(pod)
                await asyncio.to_thread(_copy, self.kube.name, pod, parts, target)
            finally:
                await self.kube.delete("Pod", pod)

    async def _until_still(self, session: Session) -> None:
        """The pods of a session that has just failed, or been deleted, may still be writing."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        for writer in (names.child_name(session, role) for role in ("game", "runner")):
            while await self.kube.get("Pod", writer):
                if time.monotonic() > deadline:
                    raise SilqError(f"the pod {writer} has yet to go, and may still write evidence")
                await asyncio.sleep(0.2)

    async def _until_running(self, name: str) -> None:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while (found := await self.kube.get("Pod", name)) and not (pod := PodView.of(found)).ended:
            if pod.running:
                return
            if time.monotonic() > deadline:
                cause = ": ".join(pod.obstacle or ["no cause given"])
                raise SilqError(f"the reader pod does not start: {cause}")
            await asyncio.sleep(0.2)
        raise SilqError("the reader pod ended before it could be read")


def _copy(namespace: str, pod: str, parts: Sequence[str], target: Path) -> None:
    if not shutil.which("kubectl"):
        raise SilqError("fetching evidence needs kubectl on PATH")
    tar = [
        "tar",
        "--ignore-failed-read",
        "-cC",
        "/evidence",
        *parts,
    ]  # a pod that never ran made no directory
    target.parent.mkdir(exist_ok=True)
    with (
        tempfile.TemporaryDirectory(dir=target.parent) as scratch,
        Path(scratch, "tar").open("w+b") as stream,
    ):
        command = ["kubectl", "exec", "--namespace", namespace, pod, "--", *tar]
        done = subprocess.run(command, stdout=stream, stderr=subprocess.PIPE, text=True, check=False)
        if done.returncode:
            raise SilqError(f"cannot read the evidence of {target.name}: {done.stderr.strip()}")
        stream.seek(0)
        (root := Path(scratch, "copy")).mkdir()
        try:
            with tarfile.open(fileobj=stream) as archive:
                for member in archive:
                    path = (root / member.name).resolve()
                    if any(path.is_relative_to(root / part) for part in parts) and member.isfile():
                        path.parent.mkdir(parents=True, exist_ok=True)
                        with path.open("wb") as file:
                            shutil.copyfileobj(archive.extractfile(member) or BytesIO(), file)
        except tarfile.TarError as error:
            raise SilqError(f"the evidence of {target.name} arrived damaged: {error}") from None
        shutil.rmtree(target, ignore_errors=True)
        root.rename(target)
