"""The studies of the two papers that the project builds on."""
