"""`history.json`: what a run has launched, acknowledged and revealed, and which directory is its own.

It is kept outside the sessions' directories, so that removing one of them cannot earn a second try.
"""

from typing import Literal

from pydantic import Field

from silq_operator.api.base import Model, Sha256
from silq_operator.api.experiment import DeletedSession, Notice
from silq_operator.api.session import UNLAUNCHED
from silq_operator.backends.files import StudyFiles, load_record, save_record
from silq_operator.study import deletion
from silq_operator.study.report import Report
from silq_operator.study.state import SessionState, StudyState

FILE = "history.json"


class Location(Model):
    path: str
    inode: int

    @classmethod
    def of(cls, files: StudyFiles) -> "Location":
        return cls(path=str(files.root), inode=files.root.stat().st_ino)


class LaunchRecord(Model):
    evidence_sha256: Sha256 | None = None
    """The hash of the evidence when it was first audited."""
    last: DeletedSession | None = None
    """What the report shows if the session's directory goes."""


class RunHistory(Model):
    version: Literal[1] = 1
    location: Location
    launches: dict[str, LaunchRecord] = Field(default={})
    acknowledged: list[str] = Field(default=[])
    revealed: list[int] = Field(default=[])

    def copy_notice(self, files: StudyFiles) -> Notice | None:
        """A rename keeps a directory's inode, and a restore keeps its path. A copy has neither."""
        home, here = self.location, Location.of(files)
        if home.path == here.path or home.inode == here.inode:
            return None
        message = f"this is a copy of the run in {home.path}, and running both would play sessions twice"
        return Notice(id=here.path, reason="RunCopied", message=message)

    def updated(self, state: StudyState) -> "RunHistory":
        launched = [each for each in state.sessions if each.launch_id and not each.report.deleted]
        records = {each.name: _record(each, self.launches.get(each.name)) for each in launched}
        return self.model_copy(update={"launches": self.launches | records})


def load(files: StudyFiles) -> RunHistory:
    path = files.root / FILE
    history = load_record(RunHistory, path) if path.exists() else _from_report(files)
    # A launch counts from when its own file is written, which is just before it is recorded here.
    present = {each.parent.name: LaunchRecord() for each in files.sessions.glob("*/launch.json")}
    return history.model_copy(update={"launches": present | history.launches})


def save(files: StudyFiles, history: RunHistory) -> None:
    """The caller holds the run's lock."""
    if not history.copy_notice(files):
        history = history.model_copy(update={"location": Location.of(files)})
    save_record(files.root / FILE, history)


def _record(session: SessionState, earlier: LaunchRecord | None) -> LaunchRecord:
    if earlier and earlier.evidence_sha256 not in (None, session.report.evidence_sha256):
        return earlier
    return LaunchRecord(evidence_sha256=session.report.evidence_sha256, last=deletion.record_of(session))


def _from_report(files: StudyFiles) -> RunHistory:
    """Without the file, as in a run of release 0.2.0, the last report says what has launched."""
    path, launches = files.root / "report.json", {}
    if path.exists() and (files.root / "seeds.json").exists():
        for each in load_record(Report, path).sessions:
            if each.phase not in UNLAUNCHED:
                was = each.admission.state if each.is_settled else each.phase
                last = DeletedSession(name=each.name, was=was, progress=each.progress, spend=each.spend)
                launches[each.name] = LaunchRecord(evidence_sha256=each.evidence_sha256, last=last)
    return RunHistory(location=Location.of(files), launches=launches)
