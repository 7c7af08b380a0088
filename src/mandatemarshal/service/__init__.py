"""One function for each use case. Every door calls these, and nothing below them."""
