"""What rose and fell between two scans, and why."""
