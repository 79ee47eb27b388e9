"""What git remembers of each file: `log` reads the commits, `timeline` turns them into features."""
