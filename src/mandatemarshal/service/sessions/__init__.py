"""What a host's hooks and git's pre-push hook do for an agent's session. `hook_call` is the way in."""
