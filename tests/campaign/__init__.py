"""The fault campaign. The tests run a small seeded part of it, and benchmarks/faults.py all of it."""
