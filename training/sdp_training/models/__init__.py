"""What each of our models reads, and how rows become one."""
