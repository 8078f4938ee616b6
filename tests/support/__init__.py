"""What the command-line tests, the interop tests and the benchmark share."""
