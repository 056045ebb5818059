package simmux;

import android.app.UiAutomation;
import android.os.Handler;
import android.text.TextUtils;
import android.view.accessibility.AccessibilityEvent;

/** Coalesces accessibility events into change notifications, and records toasts. Runs on the handler's thread. */
final class EventMonitor implements UiAutomation.OnAccessibilityEventListener {
  static final long COALESCE_MILLIS = 50;
  // The event has no duration, so this is that of Toast.LENGTH_LONG.
  static final long TOAST_MILLIS = 3500;
  private static final int TREE_EVENT_TYPES =
      AccessibilityEvent.TYPE_WINDOWS_CHANGED
          | AccessibilityEvent.TYPE_WINDOW_STATE_CHANGED
          | AccessibilityEvent.TYPE_WINDOW_CONTENT_CHANGED
          | AccessibilityEvent.TYPE_VIEW_FOCUSED
          | AccessibilityEvent.TYPE_VIEW_SCROLLED
          | AccessibilityEvent.TYPE_VIEW_SELECTED
          | AccessibilityEvent.TYPE_VIEW_TEXT_CHANGED;

  private final Handler handler;
  private final Runnable onChange;
  private final Runnable toastExpiry = () -> setToastText("");
  private boolean isNotificationPending;
  private volatile String toastText = "";

  EventMonitor(Handler handler, Runnable onChange) {
    this.handler = handler;
    this.onChange = onChange;
  }

  /** Empty without a toast. A toast is not touchable, so Android omits it from the window list. */
  String getToastText() {
    return toastText;
  }

  @Override
  public void onAccessibilityEvent(AccessibilityEvent event) {
    if (event.getEventType() == AccessibilityEvent.TYPE_NOTIFICATION_STATE_CHANGED
        && String.valueOf(event.getClassName()).startsWith("android.widget.Toast")) {
      handler.removeCallbacks(toastExpiry);
      handler.postDelayed(toastExpiry, TOAST_MILLIS);
      setToastText(TextUtils.join(" ", event.getText()));
    } else if ((event.getEventType() & TREE_EVENT_TYPES) != 0) {
      scheduleNotification();
    }
  }

  private void setToastText(String text) {
    toastText = text;
    scheduleNotification();
  }

  /** A later event does not postpone the notification, or an animation would suppress it. */
  private void scheduleNotification() {
    if (!isNotificationPending) {
      isNotificationPending = true;
      handler.postDelayed(this::sendNotification, COALESCE_MILLIS);
    }
  }

  private void sendNotification() {
    isNotificationPending = false;
    onChange.run();
  }
}
