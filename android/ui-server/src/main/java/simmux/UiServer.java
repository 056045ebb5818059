package simmux;

import android.accessibilityservice.AccessibilityServiceInfo;
import android.app.IUiAutomationConnection;
import android.app.UiAutomation;
import android.app.UiAutomationConnection;
import android.os.Handler;
import android.os.HandlerThread;
import android.os.Looper;
import android.os.SystemClock;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;

/** The entry point, which `app_process` runs as the shell user. */
public final class UiServer {
  private static final int MAX_CONNECT_ATTEMPTS = 10;
  private static final int RETRY_DELAY_MILLIS = 100;

  private UiServer() {}

  public static void main(String[] arguments) {
    // The daemon pushes the jar for each start, and the runtime has already loaded it.
    new File(System.getProperty("java.class.path")).delete();
    // Android's accessibility client creates handlers on the main looper.
    Looper.prepareMainLooper();
    HandlerThread eventThread = new HandlerThread("events");
    eventThread.start();
    OutputStream output = new FileOutputStream(FileDescriptor.out);
    new Thread(() -> System.exit(run(eventThread.getLooper(), System.in, output, System.err))).start();
    Looper.loop();
  }

  /** Serves requests until `input` ends, and returns the exit code. */
  static int run(Looper eventLooper, InputStream input, OutputStream output, PrintStream errors) {
    try {
      UiAutomation automation = connectAutomation(eventLooper);
      AccessibilityServiceInfo info = automation.getServiceInfo();
      info.flags |=
          AccessibilityServiceInfo.FLAG_RETRIEVE_INTERACTIVE_WINDOWS
              | AccessibilityServiceInfo.FLAG_REPORT_VIEW_IDS
              | AccessibilityServiceInfo.FLAG_INCLUDE_NOT_IMPORTANT_VIEWS;
      automation.setServiceInfo(info);
      new Session(automation, new Handler(eventLooper), output).serveRequests(input);
      // disconnect() would restore the rotation lock that connect() saved. Exiting also unregisters the client.
      return 0;
    } catch (Throwable error) {
      // An uncaught exception would appear only in logcat.
      error.printStackTrace(errors);
      return 1;
    }
  }

  /** Retries, because Android unregisters the previous client only shortly after its process has exited. */
  private static UiAutomation connectAutomation(Looper looper) throws ReflectiveOperationException {
    for (int attempt = 1; ; attempt++) {
      // An instance whose connect() has failed ignores the next call.
      UiAutomation automation = createAutomation(looper);
      try {
        // The flag leaves TalkBack running.
        automation.connect(UiAutomation.FLAG_DONT_SUPPRESS_ACCESSIBILITY_SERVICES);
        return automation;
      } catch (IllegalStateException error) {
        if (attempt == MAX_CONNECT_ATTEMPTS || !error.toString().contains("already registered")) {
          throw error;
        }
        SystemClock.sleep(RETRY_DELAY_MILLIS);
      }
    }
  }

  /** The constructor is hidden and deprecated, so a release without it must fail with an exception that names it. */
  private static UiAutomation createAutomation(Looper looper) throws ReflectiveOperationException {
    return UiAutomation.class
        .getConstructor(Looper.class, IUiAutomationConnection.class)
        .newInstance(looper, new UiAutomationConnection());
  }
}
