"""What each known program would do with its arguments."""
