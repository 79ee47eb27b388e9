"""What there is to judge: the workspace, its settings, its languages and its files."""
