"""Sets a project and its hosts up, and says what is wrong with that: init, install, doctor and the demo."""
