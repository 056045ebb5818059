package dev.simmux;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.simmux.v1.Reason;
import io.grpc.ChannelCredentials;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.TlsChannelCredentials;
import io.grpc.netty.shaded.io.netty.util.NetUtil;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.HexFormat;
import java.util.Locale;

/** Opens a channel on which a token can be sent safely. */
final class Transport {
  private static final int DEFAULT_PORT = 7470;
  private static final int MAX_RESPONSE_BYTES = 64 << 20;

  private Transport() {}

  static ManagedChannel open(String address, String caFile) {
    URI url = parseAddress(address);
    boolean secure = url.getScheme().equalsIgnoreCase("https");
    String host = url.getHost().toLowerCase(Locale.ROOT);
    int port = url.getPort() > 0 ? url.getPort() : secure ? 443 : DEFAULT_PORT;
    if (!secure && !isPrivate(host)) {
      throw new SimmuxException(
          Reason.REASON_BAD_CONFIG,
          host + " is neither on loopback nor on a tailnet, so the token would be sent in plaintext.",
          "Use https://" + host + ":" + port + ", or the machine's full tailnet name (NAME.TAILNET.ts.net).");
    }
    ManagedChannelBuilder<?> builder =
        Grpc.newChannelBuilderForAddress(
            host, port, secure ? loadCredentials(caFile) : InsecureChannelCredentials.create());
    if (!secure) {
      // A proxy would receive the token in plaintext.
      builder.proxyDetector(target -> null);
    }
    return builder
        .maxInboundMessageSize(MAX_RESPONSE_BYTES)
        .keepAliveTime(10, SECONDS)
        .keepAliveTimeout(20, SECONDS)
        .build();
  }

  private static URI parseAddress(String address) {
    try {
      URI url = new URI(address.contains("://") ? address : "http://" + address);
      boolean bare = url.getHost() != null && url.getPort() <= 65535 && url.getPath().matches("/*");
      if (bare && url.getScheme().matches("(?i)https?")) {
        return url;
      }
    } catch (URISyntaxException malformed) {
      // Rejected below, with the other invalid addresses.
    }
    throw new SimmuxException(
        Reason.REASON_BAD_CONFIG,
        "'" + address + "' is not a daemon's address.",
        "Write HOST:PORT or https://HOST:PORT.");
  }

  private static boolean isPrivate(String host) {
    // Unlike InetAddress.getByName, this never resolves a name.
    InetAddress ip = NetUtil.createInetAddressFromIpAddressString(host);
    if (ip == null) {
      return host.equals("localhost") || host.endsWith(".ts.net");
    }
    // A tailnet is 100.64.0.0/10 and fd7a:115c:a1e0::/48.
    return ip.isLoopbackAddress() || HexFormat.of().formatHex(ip.getAddress()).matches("64[4-7].{5}|fd7a115ca1e0.*");
  }

  private static ChannelCredentials loadCredentials(String caFile) {
    if (caFile.isEmpty()) {
      return TlsChannelCredentials.create();
    }
    try {
      byte[] pem = Files.readAllBytes(Path.of(caFile));
      // gRPC would report a bad file later, and without its name.
      CertificateFactory.getInstance("X.509").generateCertificate(new ByteArrayInputStream(pem));
      return TlsChannelCredentials.newBuilder().trustManager(new ByteArrayInputStream(pem)).build();
    } catch (IOException | CertificateException failure) {
      throw new SimmuxException(
          Reason.REASON_BAD_CONFIG, "Cannot read a certificate from " + caFile + ": " + failure, "Name a PEM file.");
    }
  }
}
