"""Conventions: bounded design synthesis that keeps its dissent."""
