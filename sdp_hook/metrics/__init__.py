"""Source text in, McCabe, Halstead and line counts out. `measure.measure` is the way in."""
