"""`python -m silq_operator.evidence.audit`: the command that audits a session.

An operator runs it in the image that a plan names, which may be of an earlier release, so its name is fixed.
"""

import argparse
import gc
import os
import sys
from pathlib import Path

from pydantic import TypeAdapter

from silq_game.engine.installation import open_engine
from silq_game.errors import SilqError
from silq_game.rules.score import Outage
from silq_operator.audit.examine import abridged, audit
from silq_operator.evidence.files import Evidence
from silq_operator.study.assignment import Assignment


def main() -> None:
    parser = argparse.ArgumentParser(description="Audit the session that SILQ_ASSIGNMENT describes.")
    parser.add_argument("--evidence", required=True, type=Path, metavar="DIR")
    parser.add_argument("--engine", required=True, metavar="DIR|drill")
    parser.add_argument("--verdict", required=True, type=Path, metavar="FILE")
    options = parser.parse_args()
    gc.set_threshold(100_000)  # what the audit reads, it keeps
    assignment = Assignment.model_validate_json(os.environ["SILQ_ASSIGNMENT"])
    outages = TypeAdapter(list[Outage]).validate_json(os.environ.get("SILQ_AGENT_OUTAGES", "[]"))
    try:
        report = audit(Evidence(options.evidence), assignment, open_engine(options.engine), outages)
    except SilqError as error:
        sys.exit(str(error))
    options.verdict.write_bytes(abridged(report.verdict))


if __name__ == "__main__":
    main()
    os._exit(0)  # all is written, and freeing it would only delay the verdict
