"""Reads and edits the hosts' settings files, keeping what their owners wrote. Each host's `install.py` uses it."""
