package simmux;

import android.accessibilityservice.AccessibilityServiceInfo;
import android.app.UiAutomation;
import android.os.SystemClock;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import java.util.List;
import java.util.function.Supplier;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;

/** Replaces the calls into system_server, which Robolectric does not have. */
@Implements(UiAutomation.class)
public class ShadowAutomation {
  /** The state of the simulated accessibility service. */
  static final class Service {
    /** The uptime until which a client is registered. */
    long registeredUntilMillis;
    /** Null while auto-rotation is on. */
    Integer lockedRotation;
    int flags;
    Supplier<List<AccessibilityWindowInfo>> windows = List::of;
    List<AccessibilityWindowInfo> cachedWindows;
    AccessibilityNodeInfo activeRoot;
    AccessibilityNodeInfo focus;
    UiAutomation.OnAccessibilityEventListener listener;
  }

  static Service service;

  private boolean isConnecting;
  private boolean isConnected;
  private Integer savedRotation;

  @Implementation
  protected void connect(int flags) {
    if (isConnecting) {
      return;
    }
    isConnecting = true;
    if (SystemClock.uptimeMillis() < service.registeredUntilMillis) {
      throw new IllegalStateException("UiAutomationService Proxy@1already registered!");
    }
    service.registeredUntilMillis = Long.MAX_VALUE;
    savedRotation = service.lockedRotation;
    isConnected = true;
  }

  /** Restores the rotation lock, as UiAutomationConnection.disconnect() does. */
  @Implementation
  protected void disconnect() {
    service.registeredUntilMillis = 0;
    service.lockedRotation = savedRotation;
  }

  @Implementation
  protected AccessibilityServiceInfo getServiceInfo() {
    if (!isConnected) {
      throw new IllegalStateException("UiAutomation not connected!");
    }
    AccessibilityServiceInfo info = new AccessibilityServiceInfo();
    info.flags = service.flags;
    return info;
  }

  @Implementation
  protected void setServiceInfo(AccessibilityServiceInfo info) {
    service.flags = info.flags;
    service.cachedWindows = null;
  }

  @Implementation(minSdk = 34)
  protected boolean clearCache() {
    service.cachedWindows = null;
    return true;
  }

  @Implementation
  protected List<AccessibilityWindowInfo> getWindows() {
    if ((service.flags & AccessibilityServiceInfo.FLAG_RETRIEVE_INTERACTIVE_WINDOWS) == 0) {
      return List.of();
    }
    if (service.cachedWindows == null) {
      service.cachedWindows = service.windows.get();
    }
    return service.cachedWindows;
  }

  @Implementation
  protected AccessibilityNodeInfo getRootInActiveWindow() {
    return service.activeRoot;
  }

  @Implementation
  protected AccessibilityNodeInfo findFocus(int focus) {
    return service.focus;
  }

  @Implementation
  protected void setOnAccessibilityEventListener(UiAutomation.OnAccessibilityEventListener listener) {
    service.listener = listener;
  }

  @Implementation
  protected void waitForIdle(long idleTimeoutMillis, long globalTimeoutMillis) {
    throw new AssertionError("The screen is never idle.");
  }
}
