"""The names and addresses under which this machine is known."""

import ipaddress
import socket
from functools import cache

import psutil

from ..config import Config

_VIRTUAL_INTERFACES = ("docker", "br-", "veth", "virbr", "vmnet", "vbox", "vEthernet", "bridge")


def _ip(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def is_loopback(host: str) -> bool:
    """Whether only this computer can reach the name or address."""
    ip = _ip(host)
    return ip.is_loopback if ip else host == "localhost" or host.endswith(".localhost")


def is_wildcard(host: str) -> bool:
    """Whether it is 0.0.0.0 or ::, which stand for every address."""
    ip = _ip(host)
    return bool(ip and ip.is_unspecified)


def is_this_machine(host: str) -> bool:
    """Whether it is an IP address or one of this machine's names. Any other may be DNS rebinding."""
    if _ip(host) or is_loopback(host):
        return True
    name = socket.gethostname().lower()
    short = name.partition(".")[0]
    return host in (name, short, f"{short}.local") or host == _full_name()


@cache
def _full_name() -> str:
    return socket.getfqdn().lower()


def http_url(host: str, port: int) -> str:
    """The URL of a host and port, with the brackets that IPv6 needs."""
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def url_for_colleagues(config: Config) -> str | None:
    """The server's address on the network. None if the server listens on this computer alone."""
    if config.base_url:
        return config.base_url
    if is_loopback(config.host):
        return None
    return http_url(_network_address() if is_wildcard(config.host) else config.host, config.port)


def _network_address() -> str:
    running = {name for name, status in psutil.net_if_stats().items() if status.isup}
    candidates = [
        (name.startswith(_VIRTUAL_INTERFACES), address.broadcast is None, address.address)  # Tunnels have no broadcast.
        for name, addresses in psutil.net_if_addrs().items()
        for address in addresses
        if name in running and address.family == socket.AF_INET and not address.address.startswith(("127.", "169.254."))
    ]
    return min(candidates, key=lambda candidate: candidate[:2])[2] if candidates else socket.gethostname()
