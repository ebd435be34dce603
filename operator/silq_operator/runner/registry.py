"""What Inspect finds through this package's entry point."""

from silq_operator.players.baselines.model import Baseline
from silq_operator.runner.sandbox import ShellSandbox
from silq_operator.runner.task import sil_q

__all__ = ["Baseline", "ShellSandbox", "sil_q"]
