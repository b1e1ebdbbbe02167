"""The Claude reader. Claude describes the requests, and code checks what it claims."""
