package simmux;

import static android.view.accessibility.AccessibilityWindowInfo.TYPE_APPLICATION;
import static android.view.accessibility.AccessibilityWindowInfo.TYPE_INPUT_METHOD;
import static android.view.accessibility.AccessibilityWindowInfo.TYPE_SYSTEM;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;
import static org.robolectric.Shadows.shadowOf;

import android.graphics.Rect;
import android.os.Build;
import android.os.Looper;
import android.os.SystemClock;
import android.view.Surface;
import android.view.accessibility.AccessibilityEvent;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.PrintStream;
import java.io.SequenceInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.json.JSONObject;
import org.junit.Before;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.annotation.Config;
import org.robolectric.shadows.ShadowAccessibilityWindowInfo;

@RunWith(RobolectricTestRunner.class)
@Config(sdk = {26, 37}, manifest = Config.NONE, shadows = ShadowAutomation.class)
public class UiServerTest {
  private static final String DUMP = "{\"id\":7,\"op\":\"dump\"}";
  private static final Rect SCREEN = new Rect(0, 0, 1080, 2400);

  private final ShadowAutomation.Service service = new ShadowAutomation.Service();
  private final ByteArrayOutputStream output = new ByteArrayOutputStream();
  private final ByteArrayOutputStream errors = new ByteArrayOutputStream();

  @Before
  public void installService() {
    ShadowAutomation.service = service;
  }

  @Test
  public void greetsAndExitsAtTheEndOfInput() throws Exception {
    JSONObject greeting = runSession().get(0);
    assertTrue(greeting.getBoolean("ready"));
    assertEquals(1, greeting.getInt("protocol"));
    assertEquals(Build.VERSION.SDK_INT, greeting.getInt("sdk"));
  }

  @Test
  public void exitKeepsARotationThatWasLockedDuringTheSession() throws Exception {
    runSession((Runnable) () -> service.lockedRotation = Surface.ROTATION_90);
    assertEquals(Integer.valueOf(Surface.ROTATION_90), service.lockedRotation);
  }

  @Test
  public void connectWaitsUntilAnExitedClientIsUnregistered() throws Exception {
    service.registeredUntilMillis = SystemClock.uptimeMillis() + 500;
    assertTrue(runSession().get(0).getBoolean("ready"));
  }

  @Test
  public void reportsAnotherClientAndLeavesItRegistered() {
    service.registeredUntilMillis = Long.MAX_VALUE;
    assertEquals(1, runServer(InputStream.nullInputStream()));
    assertTrue(errors.toString().contains("already registered"));
    assertEquals(0, output.size());
    assertEquals(Long.MAX_VALUE, service.registeredUntilMillis);
  }

  /** test_ui_server.py passes the saved output to the daemon's parser. */
  @Test
  public void dumpsEveryWindowTopmostFirst() throws Exception {
    AccessibilityNodeInfo name = createNode("EditText", "Zoë 日本語 🙂 <&\">\n\0\ud800", new Rect(120, 630, 960, 780));
    name.setFocused(true);
    AccessibilityNodeInfo password = createNode("EditText", "Password", new Rect(120, 810, 960, 960));
    password.setPassword(true);
    password.setShowingHintText(true);
    password.setViewIdResourceName("dev.app:id/password");
    AccessibilityNodeInfo button = createNode("Button", "OK", new Rect(120, 990, 960, 1140));
    button.setClickable(true);
    AccessibilityNodeInfo dialog = createNode("FrameLayout", null, new Rect(90, 600, 990, 1500), name, password, button);
    AccessibilityNodeInfo statusBar = createNode("FrameLayout", null, new Rect(0, 0, 1080, 120));
    AccessibilityWindowInfo keyboard = createWindow(TYPE_INPUT_METHOD, 2, createNode("FrameLayout", null, SCREEN));
    shadowOf(keyboard).setBoundsInScreen(new Rect(0, 1500, 1080, 2400));
    List<AccessibilityWindowInfo> windows =
        List.of(
            createWindow(TYPE_APPLICATION, 0, createNode("FrameLayout", null, SCREEN)),
            createWindow(TYPE_SYSTEM, 3, statusBar),
            keyboard,
            createActiveWindow(dialog));
    service.windows = () -> windows;
    String xml = runSession((Runnable) () -> showToast("Saved"), DUMP).get(1).getString("xml");
    List<String> layers = List.of(xml.split("window-layer=\"")).subList(1, 5);
    assertEquals(List.of('3', '2', '1', '0'), layers.stream().map(text -> text.charAt(0)).toList());
    Path directory = Path.of(System.getProperty("simmux.outputDirectory"));
    Files.write(directory.resolve(Build.VERSION.SDK_INT + ".jsonl"), output.toByteArray());
  }

  @Test
  public void eachDumpBypassesTheCache() throws Exception {
    showText("before");
    List<JSONObject> lines = runSession(DUMP, (Runnable) () -> showText("after"), DUMP);
    assertTrue(lines.get(1).getString("xml").contains("before"));
    assertTrue(lines.get(2).getString("xml").contains("after"));
  }

  @Test
  public void firstDumpWaitsForTheWindowList() throws Exception {
    service.activeRoot = createNode("TextView", "root", SCREEN);
    AccessibilityWindowInfo window = createActiveWindow(service.activeRoot);
    Iterator<List<AccessibilityWindowInfo>> lists =
        List.<List<AccessibilityWindowInfo>>of(List.of(), List.of(), List.of(window)).iterator();
    service.windows = lists::next;
    assertTrue(runSession(DUMP).get(1).getString("xml").contains("window-type"));
  }

  @Test
  public void usesTheActiveRootWithoutAWindowList() throws Exception {
    Runnable addRoot = () -> service.activeRoot = createNode("TextView", "root", SCREEN);
    List<JSONObject> lines = runSession(DUMP, addRoot, DUMP);
    assertEquals("no_root", lines.get(1).getString("error"));
    assertTrue(lines.get(2).getString("xml").contains("text=\"root\""));
    assertFalse(lines.get(2).getString("xml").contains("window-type"));
  }

  @Test
  public void limitsTruncateTheDump() throws Exception {
    AccessibilityNodeInfo group = createNode("View", "group", SCREEN, createNode("View", "leaf", SCREEN));
    AccessibilityNodeInfo root = createNode("View", "root", SCREEN, group, createNode("View", "sibling", SCREEN));
    service.windows = () -> List.of(createActiveWindow(root));
    List<String> results = new ArrayList<>();
    String format = "{\"op\":\"dump\",\"maxDepth\":%d,\"maxNodes\":%d}";
    for (JSONObject reply : runSession(format.formatted(3, 4), format.formatted(2, 4), format.formatted(3, 2))) {
      if (reply.has("xml")) {
        results.add(reply.getString("xml").split("<node").length - 1 + " " + reply.getBoolean("truncated"));
      }
    }
    assertEquals(List.of("4 false", "3 true", "2 true"), results);
  }

  @Test
  public void continuousEventsAreCoalescedWithoutBeingPostponed() throws Exception {
    Runnable animate =
        () -> {
          for (int elapsed = 0; elapsed < 4 * EventMonitor.COALESCE_MILLIS; elapsed += 10) {
            service.listener.onAccessibilityEvent(
                AccessibilityEvent.obtain(AccessibilityEvent.TYPE_WINDOW_CONTENT_CHANGED));
            advanceClock(10);
          }
          service.listener.onAccessibilityEvent(AccessibilityEvent.obtain(AccessibilityEvent.TYPE_VIEW_HOVER_ENTER));
          advanceClock(1000);
        };
    List<String> events = runSession(animate).stream().skip(1).map(line -> line.optString("event")).toList();
    assertEquals(Collections.nCopies(4, "changed"), events);
  }

  @Test
  public void toastExpires() throws Exception {
    showText("app");
    Runnable expire = () -> advanceClock(EventMonitor.TOAST_MILLIS + EventMonitor.COALESCE_MILLIS);
    List<JSONObject> lines = runSession((Runnable) () -> showToast("Saved"), DUMP, expire, DUMP);
    assertTrue(lines.get(1).getString("xml").contains("Saved"));
    assertEquals("changed", lines.get(3).getString("event"));
    assertFalse(lines.get(4).getString("xml").contains("Saved"));
  }

  @Test
  public void setTextReachesTheFocusedField() throws Exception {
    AccessibilityNodeInfo field = createNode("EditText", "", SCREEN);
    List<CharSequence> texts = new ArrayList<>();
    shadowOf(field)
        .setOnPerformActionListener(
            (action, arguments) -> {
              texts.add(arguments.getCharSequence(AccessibilityNodeInfo.ACTION_ARGUMENT_SET_TEXT_CHARSEQUENCE));
              return action == AccessibilityNodeInfo.ACTION_SET_TEXT && texts.size() == 1;
            });
    String request = "{\"id\":2,\"op\":\"setText\",\"text\":\"日本語 🙂\"}";
    List<JSONObject> lines = runSession(request, (Runnable) () -> service.focus = field, request, request);
    assertEquals(List.of("no_focus", "", "refused"), listErrors(lines));
    assertEquals("日本語 🙂", texts.get(0));
  }

  @Test
  public void failedRequestDoesNotEndTheSession() throws Exception {
    service.windows =
        () -> {
          throw new SecurityException();
        };
    List<JSONObject> lines = runSession("text", "{\"op\":\"tap\"}", "{\"op\":\"setText\"}", DUMP);
    assertEquals(List.of("bad_request", "bad_request", "bad_request", "internal"), listErrors(lines));
    assertEquals(7, lines.get(4).getInt("id"));
    assertFalse(lines.get(4).getBoolean("ok"));
  }

  private int runServer(InputStream input) {
    return UiServer.run(Looper.getMainLooper(), input, output, new PrintStream(errors));
  }

  /** Each step is a request line, or a Runnable that runs when the server next reads. Returns the output lines. */
  private List<JSONObject> runSession(Object... steps) throws Exception {
    List<InputStream> inputs = new ArrayList<>();
    for (Object step : steps) {
      inputs.add(
          step instanceof Runnable action
              ? new InputStream() {
                @Override
                public int read() {
                  action.run();
                  return -1;
                }
              }
              : new ByteArrayInputStream((step + "\n").getBytes(UTF_8)));
    }
    int exitCode = runServer(new SequenceInputStream(Collections.enumeration(inputs)));
    assertEquals(errors.toString(), 0, exitCode);
    List<JSONObject> lines = new ArrayList<>();
    for (String line : output.toString(UTF_8).split("\n")) {
      lines.add(new JSONObject(line));
    }
    return lines;
  }

  private static List<String> listErrors(List<JSONObject> lines) {
    return lines.stream().skip(1).map(line -> line.optString("error")).toList();
  }

  private static void advanceClock(long millis) {
    shadowOf(Looper.getMainLooper()).idleFor(Duration.ofMillis(millis));
  }

  private void showText(String text) {
    service.windows = () -> List.of(createActiveWindow(createNode("TextView", text, SCREEN)));
  }

  private void showToast(String text) {
    AccessibilityEvent event = AccessibilityEvent.obtain(AccessibilityEvent.TYPE_NOTIFICATION_STATE_CHANGED);
    event.setClassName("android.widget.Toast$TN");
    event.getText().add(text);
    service.listener.onAccessibilityEvent(event);
  }

  private static AccessibilityNodeInfo createNode(
      String className, String text, Rect bounds, AccessibilityNodeInfo... children) {
    AccessibilityNodeInfo node = AccessibilityNodeInfo.obtain();
    node.setClassName("android.widget." + className);
    node.setPackageName("dev.app");
    node.setText(text);
    node.setBoundsInScreen(bounds);
    node.setEnabled(true);
    node.setVisibleToUser(true);
    for (AccessibilityNodeInfo child : children) {
      shadowOf(node).addChild(child);
    }
    return node;
  }

  private static AccessibilityWindowInfo createWindow(int type, int layer, AccessibilityNodeInfo root) {
    AccessibilityWindowInfo window = AccessibilityWindowInfo.obtain();
    ShadowAccessibilityWindowInfo shadow = shadowOf(window);
    shadow.setType(type);
    shadow.setLayer(layer);
    shadow.setRoot(root);
    return window;
  }

  private static AccessibilityWindowInfo createActiveWindow(AccessibilityNodeInfo root) {
    AccessibilityWindowInfo window = createWindow(TYPE_APPLICATION, 1, root);
    shadowOf(window).setActive(true);
    shadowOf(window).setFocused(true);
    return window;
  }
}
