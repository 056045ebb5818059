import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { createUnavailableError } from "./errors.js";

/** The daemon on this machine, as its `daemon.json` describes it. */
export interface LocalDaemon {
  address: string;
  webUrl: string;
  token: string;
}

function getHomeDirectory(): string {
  const { SIMMUX_HOME, LOCALAPPDATA, XDG_DATA_HOME } = process.env;
  if (SIMMUX_HOME) return SIMMUX_HOME.replace(/^~(?=$|[/\\])/, homedir());
  if (process.platform === "win32") return join(LOCALAPPDATA || join(homedir(), "AppData", "Local"), "simmux");
  const fallback = process.platform === "darwin" ? "Library/Application Support" : ".local/share";
  return join(XDG_DATA_HOME || join(homedir(), fallback), "simmux");
}

export function findLocalDaemon(): LocalDaemon | undefined {
  try {
    const {
      pid,
      address,
      web_url: webUrl,
      token,
    } = JSON.parse(readFileSync(join(getHomeDirectory(), "daemon.json"), "utf8"));
    // A killed daemon leaves its file behind, and another process may have its port.
    return address && token && isAlive(pid) ? { address, webUrl, token } : undefined;
  } catch {
    return undefined;
  }
}

export function localDaemon(): LocalDaemon {
  const daemon = findLocalDaemon();
  if (!daemon) throw createUnavailableError("No daemon is running.", "Run `simmux serve`.");
  return daemon;
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}
