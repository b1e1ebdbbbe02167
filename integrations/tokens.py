"""Credentials that can be recognised by their shape."""

import re

_TOKEN = re.compile(
    r"""
    \b(?:xox[a-z](?:\.xox[a-z])?-|xapp-|sk-ant-|sk-proj-|glpat-)[\w.-]{8,}
    | \b(?:gh[opsur]_|github_pat_|lin_(?:api|oauth|wh)_|[rs]k_(?:live|test)_)[\w.-]{16,}
    | \bnpm_[A-Za-z0-9]{16,}
    | \bpk_\d+_\w{8,}
    | \b(?:AKIA|ASIA)[A-Z0-9]{16}\b
    | \bAIza[\w-]{30,}
    | (?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}
    | (?<=hooks\.slack\.com/services/)[\w/]{16,}
    | (?<=[Bb]earer\ )[\w.~+/=-]{20,}
    """,
    re.VERBOSE,
)
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----.*?(?:-----END [A-Z ]{0,20}PRIVATE KEY-----|\Z)",
    re.DOTALL,
)
# A password that starts like a placeholder ($PASSWORD, {password}) is not one.
_URL_PASSWORD = re.compile(r"(://[^\s:/@]{0,100}:)(?!\$[{A-Z]|[{<])[^\s/@]{1,200}(?=@)")


def hide(text: str, mask: str) -> str:
    """Replace tokens, passwords in URLs and private keys."""
    return hide_within_lines(_PRIVATE_KEY.sub(mask, text), mask)


def hide_within_lines(text: str, mask: str) -> str:
    """Replace tokens and passwords in URLs, which keeps line numbers as they were."""
    return _URL_PASSWORD.sub(rf"\1{mask}", _TOKEN.sub(mask, text))
