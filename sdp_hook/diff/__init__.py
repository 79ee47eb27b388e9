"""From two versions of a file to hunks of code and the functions that they touch."""
