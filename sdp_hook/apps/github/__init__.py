"""The GitHub Action's program."""
