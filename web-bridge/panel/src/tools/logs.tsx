import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { Capability, type Device, LogLevel, type LogLine } from "simmux";
import { canUse } from "../state/fleet.js";
import { retryStream } from "../state/follow.js";
import { client } from "../state/session.js";
import { IconButton, Problem } from "../ui/controls.js";
import { formatTimeOfDay } from "../ui/format.js";
import { useLoaded } from "../ui/hooks.js";
import { Notice } from "../ui/notice.js";
import { copyToClipboard } from "../ui/transfer.js";
import { getAppName } from "./apps.js";

const MAX_LINES = 1000;
const NEAR_END_PX = 40;

export function Logs({ device }: { device: Device }) {
  const [appId, setAppId] = useState("");
  const [filter, setFilter] = useState("");
  const log = useLog(device.name, appId);
  const listed = useLoaded(
    async (signal) =>
      canUse(device, Capability.APPS) ? (await client.actions.listApps({ device: device.name }, { signal })).apps : [],
    [],
  );
  const apps = listed.value ?? [];
  const query = filter.trim().toLowerCase();
  const shown = log.lines.filter(({ tag, message }) => `${tag} ${message}`.toLowerCase().includes(query));

  const scroller = useRef<HTMLDivElement>(null);
  const atEnd = useRef(true);
  useLayoutEffect(() => {
    if (atEnd.current) scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  });
  const handleScroll = ({ scrollHeight, scrollTop, clientHeight }: HTMLElement) => {
    atEnd.current = scrollHeight - scrollTop - clientHeight < NEAR_END_PX;
  };
  const formatLines = () =>
    shown.map(({ time, tag, message }) => `${formatTimeOfDay(time)} ${tag} ${message}`).join("\n");

  return (
    <>
      <div class="line bar">
        <select
          aria-label="App"
          value={appId || log.appId}
          onChange={({ currentTarget }) => setAppId(currentTarget.value)}
        >
          {!apps.some(({ id }) => id === log.appId) && <option value={log.appId}>{log.appId || "App in front"}</option>}
          {apps.map((app) => (
            <option key={app.id} value={app.id}>
              {getAppName(app)}
            </option>
          ))}
        </select>
        <input
          type="search"
          placeholder="Filter"
          aria-label="Filter lines"
          onInput={({ currentTarget }) => setFilter(currentTarget.value)}
        />
        <IconButton icon="copy" label="Copy these lines" run={() => copyToClipboard(formatLines(), "the log")} />
        <IconButton icon="trash" label="Clear" run={log.clear} />
      </div>
      <div
        ref={scroller}
        class="scroller log"
        role="log"
        aria-live="off"
        onScroll={(event) => handleScroll(event.currentTarget)}
      >
        {shown.map((line) => (
          <Line key={line.sequence} line={line} />
        ))}
        {log.problem ? (
          <Problem error={log.problem} />
        ) : (
          shown.length === 0 && <Notice icon="logs" title="No lines" detail="They appear as the app writes them." />
        )}
      </div>
    </>
  );
}

function Line({ line }: { line: LogLine }) {
  const severity = line.crash || line.level >= LogLevel.ERROR ? "error" : LogLevel[line.level]?.toLowerCase();
  return useMemo(
    () => (
      <p data-level={severity}>
        <time>{formatTimeOfDay(line.time)}</time> <span class="muted">{line.tag}</span> {line.message}
      </p>
    ),
    [line],
  );
}

interface Log {
  appId: string;
  lines: LogLine[];
  problem?: { message: string; remedy: string };
}

function useLog(device: string, chosen: string) {
  const [log, setLog] = useState<Log>({ appId: "", lines: [] });
  useEffect(() => {
    // A reconnect keeps the original app. It reloads all lines, since a restarted daemon renumbers them.
    let appId = chosen;
    setLog({ appId, lines: [] });
    return retryStream(
      async (signal) => {
        let first = true;
        for await (const { lines, problem, ...reply } of client.actions.watchLogs({ device, appId }, { signal })) {
          const replace = first;
          [appId, first] = [reply.appId, false];
          setLog((old) => ({ appId, problem, lines: [...(replace ? [] : old.lines), ...lines].slice(-MAX_LINES) }));
        }
      },
      (problem) => setLog((old) => ({ ...old, problem })),
    );
  }, [device, chosen]);
  return { ...log, clear: () => setLog((old) => ({ ...old, lines: [] })) };
}
