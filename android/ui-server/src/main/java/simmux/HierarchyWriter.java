package simmux;

import android.graphics.Rect;
import android.os.Build;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import java.util.List;

/** Formats one dump as uiautomator's XML, with one root node for each window. */
final class HierarchyWriter {
  // In UTF-8 and JSON, this many characters stay below the daemon's limit of 16 MiB.
  private static final int MAX_CHARACTERS = 4_000_000;
  private static final String ROLE_DESCRIPTION_KEY = "AccessibilityNodeInfo.roleDescription";

  private final StringBuilder xml = new StringBuilder();
  private final int maxDepth;
  private int remainingNodeCount;
  private boolean isTruncated;

  HierarchyWriter(int maxDepth, int maxNodes) {
    this.maxDepth = maxDepth;
    remainingNodeCount = maxNodes;
  }

  boolean isTruncated() {
    return isTruncated;
  }

  String formatHierarchy(List<WindowReader.Window> windows, int rotation, String toastText) {
    xml.append("<hierarchy rotation=\"").append(rotation).append("\">");
    for (WindowReader.Window window : windows) {
      if (!reserveNode(0)) {
        break;
      }
      AccessibilityWindowInfo info = window.info;
      openNode(window.root, 0);
      if (info != null) {
        writeWindowAttributes(info);
      }
      xml.append('>');
      writeChildren(window.root, 1);
      if (!toastText.isEmpty() && (info == null || info.isFocused())) {
        writeToast(toastText, window.root);
      }
      xml.append("</node>");
    }
    return xml.append("</hierarchy>").toString();
  }

  private boolean reserveNode(int depth) {
    if (depth >= maxDepth || remainingNodeCount <= 0 || xml.length() >= MAX_CHARACTERS) {
      isTruncated = true;
      return false;
    }
    remainingNodeCount--;
    return true;
  }

  private void writeChildren(AccessibilityNodeInfo parent, int depth) {
    for (int index = 0; index < parent.getChildCount() && reserveNode(depth); index++) {
      // Null if the app has removed the view since it reported the parent.
      AccessibilityNodeInfo child = parent.getChild(index);
      if (child != null) {
        openNode(child, index);
        xml.append('>');
        writeChildren(child, depth + 1);
        xml.append("</node>");
      }
    }
  }

  private void openNode(AccessibilityNodeInfo node, int index) {
    xml.append("<node");
    writeAttribute("index", index);
    writeAttribute("text", node.getText());
    writeAttribute("resource-id", node.getViewIdResourceName());
    writeAttribute("class", node.getClassName());
    writeAttribute("package", node.getPackageName());
    writeAttribute("content-desc", node.getContentDescription());
    writeAttribute("checkable", node.isCheckable());
    writeAttribute("checked", node.isChecked());
    writeAttribute("clickable", node.isClickable());
    writeAttribute("enabled", node.isEnabled());
    writeAttribute("focusable", node.isFocusable());
    writeAttribute("focused", node.isFocused());
    writeAttribute("scrollable", node.isScrollable());
    writeAttribute("long-clickable", node.isLongClickable());
    writeAttribute("password", node.isPassword());
    writeAttribute("selected", node.isSelected());
    writeAttribute("bounds", getBounds(node).toShortString());
    writeAttribute("visible-to-user", node.isVisibleToUser());
    writeAttribute("drawing-order", node.getDrawingOrder());
    writeAttribute("hint", node.getHintText());
    writeAttribute("hint-showing", node.isShowingHintText());
    writeAttribute("editable", node.isEditable());
    if (Build.VERSION.SDK_INT >= 28 && node.isHeading()) {
      writeAttribute("heading", true);
    }
    CharSequence role = node.getExtras().getCharSequence(ROLE_DESCRIPTION_KEY);
    if (role != null) {
      writeAttribute("role-description", role);
    }
  }

  private void writeWindowAttributes(AccessibilityWindowInfo info) {
    Rect bounds = new Rect();
    info.getBoundsInScreen(bounds);
    writeAttribute("window-type", info.getType());
    writeAttribute("window-layer", info.getLayer());
    writeAttribute("window-active", info.isActive());
    writeAttribute("window-bounds", bounds.toShortString());
  }

  /** Android reports no position for a toast, so it is a thin strip in the window, which covers no control. */
  private void writeToast(String text, AccessibilityNodeInfo root) {
    Rect bounds = getBounds(root);
    bounds.top = bounds.centerY();
    bounds.bottom = bounds.top + 8;
    xml.append("<node");
    writeAttribute("text", text);
    writeAttribute("resource-id", "toast");
    writeAttribute("class", "android.widget.TextView");
    writeAttribute("bounds", bounds.toShortString());
    writeAttribute("drawing-order", Integer.MAX_VALUE);
    xml.append("/>");
  }

  private static Rect getBounds(AccessibilityNodeInfo node) {
    Rect bounds = new Rect();
    node.getBoundsInScreen(bounds);
    return bounds;
  }

  private void writeAttribute(String name, Object value) {
    xml.append(' ').append(name).append("=\"");
    String text = value == null ? "" : value.toString();
    for (int offset = 0; offset < text.length(); ) {
      int codePoint = text.codePointAt(offset);
      offset += Character.charCount(codePoint);
      switch (codePoint) {
        // A parser replaces literal whitespace in an attribute with a space.
        case '&', '<', '>', '"', '\t', '\n', '\r' -> xml.append("&#").append(codePoint).append(';');
        default -> xml.appendCodePoint(isXmlCharacter(codePoint) ? codePoint : 0xfffd);
      }
    }
    xml.append('"');
  }

  private static boolean isXmlCharacter(int codePoint) {
    return (codePoint >= 0x20 && codePoint < 0xd800)
        || (codePoint >= 0xe000 && codePoint < 0xfffe)
        || codePoint > 0xffff;
  }
}
