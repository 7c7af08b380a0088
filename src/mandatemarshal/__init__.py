"""Governed runs, operator mandates and design conventions for coding agents."""

__version__ = "2.0.0"
