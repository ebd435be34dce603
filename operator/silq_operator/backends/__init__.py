"""Where a study runs: on one machine or on a cluster."""
