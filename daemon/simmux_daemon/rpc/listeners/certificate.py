"""The TLS certificate of the gRPC and web servers, which can be reloaded when its files are renewed."""

import ssl
from pathlib import Path

import grpc

from simmux_daemon.core.errors import Reason, SimmuxError


class Certificate:
    def __init__(self, cert: Path, key: Path) -> None:
        self._cert, self._key = cert, key
        self._key_and_chain = (b"", b"")
        self.ssl_context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        self.reload_files()

    def reload_files(self) -> None:
        """Load the files for new connections. If they are invalid, raise BAD_CONFIG and keep the previous pair."""
        try:
            key_and_chain = self._key.read_bytes(), self._cert.read_bytes()
            if key_and_chain == self._key_and_chain:
                return
            # A failed load corrupts a context, so validate on a new one first. `password` stops OpenSSL from prompting.
            for context in (ssl.create_default_context(ssl.Purpose.CLIENT_AUTH), self.ssl_context):
                context.load_cert_chain(self._cert, self._key, password="")
        except OSError as error:
            cause = "they are not a certificate and its key" if isinstance(error, ssl.SSLError) else error.strerror
            message = f"Cannot serve TLS from {self._cert} and {self._key}: {cause}."
            remedy = "Give a PEM certificate chain, and its PEM key without a passphrase."
            raise SimmuxError(Reason.REASON_BAD_CONFIG, message, remedy) from error
        self._key_and_chain = key_and_chain

    def get_subject_names(self) -> list[str]:
        """Return the DNS names and IP addresses in the subjectAltName extension."""
        from cryptography import x509

        extensions = x509.load_pem_x509_certificate(self._key_and_chain[1]).extensions
        return [
            str(name.value)
            for extension in extensions
            if isinstance(extension.value, x509.SubjectAlternativeName)
            for name in extension.value
            if isinstance(name, x509.DNSName | x509.IPAddress)
        ]

    def create_grpc_credentials(self) -> grpc.ServerCredentials:
        def get_configuration() -> grpc.ServerCertificateConfiguration:
            return grpc.ssl_server_certificate_configuration([self._key_and_chain])

        return grpc.dynamic_ssl_server_credentials(get_configuration(), get_configuration)
