"""Reading the log, and erasing its old text."""
