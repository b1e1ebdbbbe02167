"""What is never read out of a repo: files made to hold secrets, and secrets in other files."""

import re

from integrations import tokens
from integrations.git import passwords

MASK = "[secret hidden by Relay]"
KEY_MARKERS = ("PRIVATE KEY-----", "PRIVATE KEY BLOCK-----")

SECRET_PATH = re.compile(
    r"""(^|/)(
        \.env(rc)?([._-][^/]*)? | \.dev\.vars | \.flaskenv | id_(rsa|dsa|ecdsa|ed25519)[^/.]*
      | [._]netrc | \.(npmrc|pypirc|pgpass|htpasswd|git-credentials|dockercfg|s3cfg|vault-token)
      | \.?(secrets?|credentials?)(\.[\w-]+)?\.(json|ya?ml|toml|ini|cfg|conf|txt|xml|properties)
      | \.?(secrets?|credentials) | kubeconfig | \.docker/config\.json
      | (service[-_]?account|client_secret)[^/]*\.json
    )$
    | \.(env|pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|keytab|secrets?|ovpn)(\.(bak|old|orig)|~)?$
    | \.(tfvars|tfstate)(\.json|\.backup)?$
    | (^|/)\.(ssh|aws|gnupg|kube|secrets|envs?)/
    | (^|/)secrets/(?![^\0]*\.(py|go|rs|rb|java|kt|cs|[jt]sx?|md)$)""",
    re.IGNORECASE | re.VERBOSE,
)
TEMPLATE_PATH = re.compile(r"\.(example|sample|template|dist)$", re.IGNORECASE)
SOURCE_PATH = re.compile(
    r"\.(pyi?|[cm]?[jt]sx?|vue|svelte|go|rs|rb|java|kts?|scala|cs|php|swift|dart|exs?|lua|tf"
    r"|[ch](pp)?|cc)$"
)
# The marker, then key material: code that merely names the marker stays readable.
PRIVATE_KEY = re.compile(r"PRIVATE KEY( BLOCK)?-----[\s\S]{0,200}?[A-Za-z0-9+/]{40}")


def is_secret(path: str) -> bool:
    return bool(SECRET_PATH.search(path)) and not TEMPLATE_PATH.search(path)


def holds_private_key(content: str) -> bool:
    return bool(PRIVATE_KEY.search(content))


def mask(content: str, path: str = "") -> str:
    """`path` is the file that the content is from, if any."""
    content = tokens.hide_within_lines(content, MASK)
    return passwords.hide(content, MASK, source=bool(SOURCE_PATH.search(path)))
