package simmux;

import android.app.UiAutomation;
import android.hardware.display.DisplayManagerGlobal;
import android.os.Build;
import android.os.SystemClock;
import android.view.Display;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import java.util.ArrayList;
import java.util.List;

/** Lists the windows of the default display, without waiting for an idle screen. */
final class WindowReader {
  // The window list is empty for a short time after the connection is made.
  private static final long FIRST_TIMEOUT_MILLIS = 1000;
  private static final long ROOT_TIMEOUT_MILLIS = 500;
  private static final long RETRY_MILLIS = 25;

  /** `info` is null if Android lists no windows. */
  static final class Window {
    final AccessibilityWindowInfo info;
    final AccessibilityNodeInfo root;

    Window(AccessibilityWindowInfo info, AccessibilityNodeInfo root) {
      this.info = info;
      this.root = root;
    }
  }

  private final UiAutomation automation;
  private boolean isFirstRead = true;

  WindowReader(UiAutomation automation) {
    this.automation = automation;
  }

  static int readRotation() {
    return DisplayManagerGlobal.getInstance().getDisplayInfo(Display.DEFAULT_DISPLAY).rotation;
  }

  /** Returns the topmost window first, or an empty list if the active window has no root. */
  List<Window> readWindows() {
    long startTime = SystemClock.uptimeMillis();
    long listTimeout = isFirstRead ? FIRST_TIMEOUT_MILLIS : 0;
    isFirstRead = false;
    while (true) {
      clearNodeCache();
      List<Window> windows = new ArrayList<>();
      boolean hasActiveRoot = false;
      for (AccessibilityWindowInfo info : automation.getWindows()) {
        AccessibilityNodeInfo root = info.getRoot();
        if (root != null) {
          windows.add(new Window(info, root));
          // While a finger is on the keyboard or a bar, that window is the active one.
          hasActiveRoot |= info.isActive() || info.isFocused();
        }
      }
      if (hasActiveRoot) {
        windows.sort((first, second) -> Integer.compare(second.info.getLayer(), first.info.getLayer()));
        return windows;
      }
      long elapsed = SystemClock.uptimeMillis() - startTime;
      if (elapsed >= listTimeout) {
        AccessibilityNodeInfo root = automation.getRootInActiveWindow();
        windows.clear();
        if (root != null) {
          windows.add(new Window(null, root));
        }
        if (root != null || elapsed >= listTimeout + ROOT_TIMEOUT_MILLIS) {
          return windows;
        }
      }
      SystemClock.sleep(RETRY_MILLIS);
    }
  }

  /** Compose does not invalidate the cache for every change. */
  private void clearNodeCache() {
    if (Build.VERSION.SDK_INT >= 34) {
      automation.clearCache();
    } else {
      automation.setServiceInfo(automation.getServiceInfo());
    }
  }
}
