"""Speed, memory and strength, measured beside a peer in the same run. See docs/benchmarks.md."""
