"""From the author's words for each role to requests and operations. Both readers use this."""
