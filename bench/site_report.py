"""How `silqctl report` grows with the number of sessions. Each is a copy of one real, audited session."""

import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from silq_operator.backends.local.directory import RunDirectory

SILQCTL = Path(sys.executable).with_name("silqctl")
QUICKSTART = Path(__file__).parents[1] / "manifests/quickstart.yaml"


def multiply(original: RunDirectory, root: Path, sessions: int) -> None:
    frozen, directory = original.registration(), RunDirectory(root)
    source = original.session(frozen.assignments()[0].name)
    audit = source.current_audit()
    assert audit
    design = frozen.plan.design.model_copy(update={"bundles": sessions})
    for each in directory.register(frozen.experiment, design, frozen.plan.environment).assignments():
        session = directory.session(each.name)
        for part in ("state", "logs", "audit"):
            shutil.copytree(source.root / part, session.root / part)
        verdict = audit.verdict.model_copy(update={"session": each.name, "plan_sha256": each.plan_sha256})
        copy = audit.model_copy(update={"assignment": each, "verdict": verdict})
        session.audit_report.write_text(copy.model_dump_json())


def processor_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        subprocess.run(
            [SILQCTL, "run", QUICKSTART, "--output", root / "run"], check=True, capture_output=True
        )
        print("sessions  seconds  processor seconds")
        for sessions in (100, 1000):
            multiply(RunDirectory(root / "run"), run := root / f"run-{sessions}", sessions)
            output = root / f"report-{sessions}"
            started, used = time.perf_counter(), processor_seconds()
            subprocess.run([SILQCTL, "report", run, "--output", output], check=True, capture_output=True)
            print(f"{sessions:<10}{time.perf_counter() - started:<9.1f}{processor_seconds() - used:.1f}")
            assert (output / "figures").exists()
            assert len(list(output.glob("replays/*"))) == sessions


if __name__ == "__main__":
    main()
