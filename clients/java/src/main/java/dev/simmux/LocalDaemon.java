package dev.simmux;

import com.google.gson.Gson;
import com.google.gson.JsonParseException;
import com.google.gson.annotations.SerializedName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** The daemon on this machine, as its {@code daemon.json} describes it. */
public record LocalDaemon(long pid, String address, @SerializedName("web_url") String webUrl, String token) {
  /** Returns empty when no daemon is running. */
  public static Optional<LocalDaemon> find() {
    try {
      String content = Files.readString(getHomeDirectory().resolve("daemon.json"));
      return Optional.ofNullable(new Gson().fromJson(content, LocalDaemon.class)).filter(LocalDaemon::isUsable);
    } catch (IOException | JsonParseException absent) {
      return Optional.empty();
    }
  }

  /** Omits the token, which must not reach a log. */
  @Override
  public String toString() {
    return "simmux at " + address;
  }

  private boolean isUsable() {
    // A killed daemon does not delete its file, and another process may have bound its port.
    return address != null && token != null && ProcessHandle.of(pid).isPresent();
  }

  private static Path getHomeDirectory() {
    String system = System.getProperty("os.name");
    boolean windows = system.startsWith("Windows");
    // The daemon uses HOME, and the JVM's user.home does not.
    Path user = getDirectory(windows ? "USERPROFILE" : "HOME", Path.of(System.getProperty("user.home")));
    String platformDefault =
        windows ? "AppData/Local" : system.startsWith("Mac") ? "Library/Application Support" : ".local/share";
    Path data = getDirectory(windows ? "LOCALAPPDATA" : "XDG_DATA_HOME", user.resolve(platformDefault));
    Path directory = getDirectory("SIMMUX_HOME", data.resolve("simmux"));
    return directory.startsWith("~") ? user.resolve(Path.of("~").relativize(directory)) : directory;
  }

  private static Path getDirectory(String variable, Path fallback) {
    String value = SimmuxClient.getVariable(variable);
    return value.isEmpty() ? fallback : Path.of(value);
  }
}
