"""The gate for accuracy. Each module scores one feature that guesses, and `python -m bench.accuracy` runs them all."""
