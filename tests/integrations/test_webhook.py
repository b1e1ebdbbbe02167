import socket
import ssl
from datetime import UTC, datetime, timedelta
from ipaddress import IPv6Address

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from hypothesis import given
from hypothesis import strategies as st

from integrations import webhook
from integrations.addresses import is_public
from integrations.errors import Permanent
from integrations.process import Ending, Watch
from tests.fakes.receiver import FakeReceiver
from tests.fakes.server import Answer, Fault


@pytest.fixture
def receiver():
    with FakeReceiver() as receiver:
        yield receiver


def send(url, *, secret=FakeReceiver.secret, allow_private=True, timeout=60, **options):
    watch = Watch(timeout=timeout, **options)
    return webhook.send(
        url, {"n": "é"}, secret=secret, delivery="d", allow_private=allow_private, watch=watch
    )


def test_a_signed_request_is_accepted_and_its_answer_is_the_output(receiver):
    result = send(f"{receiver.url}/deploy?site=eu")
    assert (result.ending, result.output) == (Ending.SUCCEEDED, "Deployed.\n")
    assert (receiver.accepted, receiver.calls[0].query) == ([{"n": "é"}], {"site": ["eu"]})


@pytest.fixture
def certificate(tmp_path):
    """A self-signed certificate for localhost, with its key."""
    key, now = Ed25519PrivateKey.generate(), datetime.now(UTC)
    name, day = x509.Name.from_rfc4514_string("CN=localhost"), timedelta(days=1)
    signed = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), critical=False)
        .sign(key, None)
    )
    pem, pkcs8 = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    path = tmp_path / "localhost.pem"
    path.write_bytes(
        signed.public_bytes(pem) + key.private_bytes(pem, pkcs8, serialization.NoEncryption())
    )
    return path


def test_https_checks_the_certificate_against_the_name(certificate, monkeypatch):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate)
    receiver = FakeReceiver()
    receiver._server.socket = context.wrap_socket(receiver._server.socket, server_side=True)
    by_address = receiver.url.replace("http:", "https:")
    by_name = by_address.replace("127.0.0.1", "localhost")
    with receiver:
        assert "not trusted" in send(by_name).summary
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert "not trusted" in send(by_address).summary
        assert send(by_name).ok
        receiver.misbehave(Fault(delay=600))
        assert send(by_name, timeout=0.5).ending is Ending.TIMED_OUT
    assert len(receiver.accepted) == 1


def test_another_secret_gives_another_signature(receiver):
    assert send(receiver.url, secret="other").summary == "The receiver answered 401."


@pytest.mark.parametrize(
    ("fault", "ending"),
    [
        (Fault(answer=Answer("", 204)), Ending.SUCCEEDED),
        (Fault(answer=Answer("", 307, {"Location": "/elsewhere"})), Ending.FAILED),
        (Fault(answer=Answer("", 500)), Ending.FAILED),
        (Fault(answer=Answer("", 504)), Ending.UNKNOWN),
        (Fault(drop=True), Ending.UNKNOWN),
    ],
)
def test_whatever_the_answer_one_request_is_sent(receiver, fault, ending):
    receiver.misbehave(fault)
    assert (send(receiver.url).ending, len(receiver.calls)) == (ending, 1)


def test_a_closed_port_is_a_plain_failure():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        result = send(f"http://127.0.0.1:{unused.getsockname()[1]}")
    assert (result.ending, result.summary[-17:]) == (Ending.FAILED, "Nothing was sent.")


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433"])
def test_a_private_address_is_not_even_connected_to(host):
    with socket.create_server(("127.0.0.1", 0)) as server:
        result = send(f"https://{host}:{server.getsockname()[1]}/", allow_private=False)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert "only a site superuser" in result.summary


@pytest.mark.parametrize(
    "url", ["ftp://a.example", "http://a.example", "https://u:p@a.example", "https://", "a\nb"]
)
def test_an_unsafe_or_broken_address_is_refused(url):
    with pytest.raises(Permanent):
        webhook.parse_url(url, allow_private=False)


def test_private_ranges_are_told_from_public_ones():
    private = "10.0.0.1 172.16.0.1 192.168.1.1 169.254.0.1 100.64.0.1 0.0.0.0 224.0.0.1 ::1 fd00::1"
    assert not any(map(is_public, [*private.split(), "fe80::1", "fec0::1", "::10.0.0.1"]))
    assert all(map(is_public, ["93.184.216.34", "2606:2800:220:1::1"]))


@given(st.ip_addresses(v=4) | st.ip_addresses(network="10.0.0.0/8"))
def test_wrapping_an_address_in_ipv6_does_not_change_the_verdict(ip):
    wrapped = [f"::ffff:{ip}", f"64:ff9b::{ip}", str(IPv6Address(0x2002 << 112 | int(ip) << 80))]
    assert {is_public(address) for address in wrapped} == {is_public(str(ip))}
