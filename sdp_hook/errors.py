"""Failures that we expect."""


class SdpError(Exception):
    """Something that the user can put right. The message is one line, and says how."""


class Unreadable(Exception):
    """One file cannot be measured. The message is the reason that it is listed as skipped."""
