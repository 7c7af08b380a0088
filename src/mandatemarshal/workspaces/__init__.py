"""Workspaces: the folders in which implementers and checks work, and delivering what was done there."""
