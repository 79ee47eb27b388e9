"""From a stack trace, a failing test or a bug report to the commits most likely to have caused it."""
