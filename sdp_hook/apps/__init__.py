"""The programs that people run. Each is thin, over `api` and `formats`."""
