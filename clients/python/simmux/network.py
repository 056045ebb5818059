"""Host names and addresses."""

import ipaddress


def is_loopback(host: str) -> bool:
    """Accept only a loopback IP address or exactly `localhost`: callers use this to guard tokens."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def format_address(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
