"""Benchmarks on real Sil-Q. Run one as `python -m bench.NAME`; docs/performance.md has the figures."""
