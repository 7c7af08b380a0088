"""Runs what an agent may have written with no more privilege than that agent has: checks and git filters."""
