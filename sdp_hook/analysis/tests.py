from sdp_hook.analysis.testing.pairing import usual_tests

__all__ = ["usual_tests"]
