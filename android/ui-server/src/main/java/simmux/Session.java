package simmux;

import static java.nio.charset.StandardCharsets.UTF_8;

import android.app.UiAutomation;
import android.os.Build;
import android.os.Bundle;
import android.os.Handler;
import android.view.accessibility.AccessibilityNodeInfo;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.List;
import org.json.JSONException;
import org.json.JSONObject;

/** The protocol: one JSON object a line in each direction, and one request at a time. */
final class Session {
  private static final int PROTOCOL_VERSION = 1;
  private static final int DEFAULT_MAX_DEPTH = 128;
  private static final int DEFAULT_MAX_NODES = 5000;

  private final UiAutomation automation;
  private final PrintStream output;
  private final EventMonitor events;
  private final WindowReader windows;

  Session(UiAutomation automation, Handler eventHandler, OutputStream output) {
    this.automation = automation;
    this.output = new PrintStream(output);
    events = new EventMonitor(eventHandler, () -> sendLine("{\"event\":\"changed\"}"));
    windows = new WindowReader(automation);
  }

  void serveRequests(InputStream input) throws IOException, JSONException {
    automation.setOnAccessibilityEventListener(events);
    JSONObject greeting = new JSONObject().put("ready", true).put("protocol", PROTOCOL_VERSION);
    sendLine(greeting.put("sdk", Build.VERSION.SDK_INT).toString());
    BufferedReader lines = new BufferedReader(new InputStreamReader(input, UTF_8));
    for (String line; (line = lines.readLine()) != null; ) {
      sendLine(handleRequest(line).toString());
    }
  }

  private synchronized void sendLine(String line) {
    byte[] bytes = (line + "\n").getBytes(UTF_8);
    output.write(bytes, 0, bytes.length);
    output.flush();
  }

  private JSONObject handleRequest(String line) throws JSONException {
    long id = 0;
    JSONObject reply;
    try {
      JSONObject request = new JSONObject(line);
      id = request.optLong("id");
      reply =
          switch (request.getString("op")) {
            case "dump" -> dumpWindows(request);
            case "setText" -> setText(request.getString("text"));
            default -> createError("bad_request");
          };
    } catch (JSONException error) {
      reply = createError("bad_request");
    } catch (RuntimeException error) {
      reply = createError("internal").put("detail", error.toString());
    }
    return reply.put("id", id).put("ok", !reply.has("error"));
  }

  private JSONObject dumpWindows(JSONObject request) throws JSONException {
    HierarchyWriter writer =
        new HierarchyWriter(
            request.optInt("maxDepth", DEFAULT_MAX_DEPTH), request.optInt("maxNodes", DEFAULT_MAX_NODES));
    List<WindowReader.Window> current = windows.readWindows();
    if (current.isEmpty()) {
      return createError("no_root");
    }
    String xml = writer.formatHierarchy(current, WindowReader.readRotation(), events.getToastText());
    return new JSONObject().put("truncated", writer.isTruncated()).put("xml", xml);
  }

  private JSONObject setText(String text) throws JSONException {
    AccessibilityNodeInfo field = automation.findFocus(AccessibilityNodeInfo.FOCUS_INPUT);
    if (field == null) {
      return createError("no_focus");
    }
    Bundle arguments = new Bundle();
    arguments.putCharSequence(AccessibilityNodeInfo.ACTION_ARGUMENT_SET_TEXT_CHARSEQUENCE, text);
    boolean isAccepted = field.performAction(AccessibilityNodeInfo.ACTION_SET_TEXT, arguments);
    return isAccepted ? new JSONObject() : createError("refused");
  }

  private static JSONObject createError(String code) throws JSONException {
    return new JSONObject().put("error", code);
  }
}
