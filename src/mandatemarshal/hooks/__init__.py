"""The door for the hosts' hooks and git's pre-push hook. What they decide is in `service.sessions`."""
