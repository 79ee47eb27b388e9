"""What git remembers of each file: `log` reads commits, `timeline` follows files, `past` serves a run."""
