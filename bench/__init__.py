"""Benchmarks. Each measures Foretype beside its baseline in one run."""
