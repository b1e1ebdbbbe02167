"""Tells the public internet from the network around Relay's host."""

import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from integrations.errors import Permanent, Retryable

NAT64 = ip_network("64:ff9b::/96")


def is_public(address: str) -> bool:
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        if ip.is_site_local:
            return False
        # Some IPv6 addresses are only a wrapper around an IPv4 address.
        translated = IPv4Address(ip.packed[-4:]) if ip in NAT64 else None
        ip = ip.ipv4_mapped or ip.sixtofour or translated or ip
    return ip.is_global and not ip.is_multicast and not ip.is_reserved


def resolve(host: str, port: int, *, allow_private: bool) -> list[str]:
    """The host's addresses. Connect to these, since a second look-up could give others."""
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise Retryable(f"The name {host} could not be looked up.") from None
    addresses = [str(entry[4][0]) for entry in found]
    if not allow_private and not all(map(is_public, addresses)):
        raise Permanent(f"{host} is a private address, which only a site superuser can allow.")
    return addresses
