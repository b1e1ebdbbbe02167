"""What answering and planning share: reading a repo, with Claude or without."""
