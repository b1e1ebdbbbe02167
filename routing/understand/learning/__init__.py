"""Learning from a workspace's corrections. It changes how messages are read, and nothing else."""
