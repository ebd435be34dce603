"""The rules of a study, shared by the cluster and local runs. No I/O; the clock is an argument."""
