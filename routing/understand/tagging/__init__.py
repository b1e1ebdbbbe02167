"""The built-in model: it spots the workspace's names, then tags each word and each request."""
