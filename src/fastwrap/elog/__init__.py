"""The wrapper language: text to a checked program, and back."""
