"""The evidence about past fixes: which ones a change touches, reverts or weakens."""
