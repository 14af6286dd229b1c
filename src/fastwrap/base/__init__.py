"""What every other part builds on. Nothing here needs the kernels, which call back into it."""
