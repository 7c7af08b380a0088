"""Claude Code: launching it, and installing into it."""
