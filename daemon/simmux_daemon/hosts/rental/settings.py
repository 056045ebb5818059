"""The `token` setting of hosts that rent devices."""

from typing import Annotated

from pydantic import AfterValidator, SecretStr

from simmux_daemon.transport.http_client import is_header_value


def _validate_token(secret: SecretStr) -> SecretStr:
    token = secret.get_secret_value().strip()
    if not is_header_value(token):
        raise ValueError("a token is not empty, and has only printable ASCII characters and no spaces")
    return SecretStr(token)


Token = Annotated[SecretStr, AfterValidator(_validate_token)]


def reveal_token(token: SecretStr | None) -> str:
    return token.get_secret_value() if token else ""
