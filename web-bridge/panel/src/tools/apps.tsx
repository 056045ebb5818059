import { useState } from "preact/hooks";
import { type App, Capability, type Device, Permission, PermissionSchema, PermissionState } from "simmux";
import type { Events } from "../device/events.js";
import { install } from "../device/install.js";
import { canUse } from "../state/fleet.js";
import { client } from "../state/session.js";
import { confirm } from "../ui/confirm.js";
import { type Command, EnumSelect, IconButton, LineForm, Menu, Problem, Progress, Section } from "../ui/controls.js";
import { useLoaded } from "../ui/hooks.js";
import { Icon } from "../ui/icons.js";
import { runWithToast } from "../ui/toasts.js";

export const getAppName = (app: App) => app.displayName || app.id;

export function Apps({ device, events }: { device: Device; events: Events }) {
  return (
    <div class="scroller">
      {canUse(device, Capability.INSTALL) && (
        <label class="picker">
          <Icon name="upload" />
          <span>
            <strong>Install a build</strong>
            <small>Choose a file, or drop it on the page</small>
          </span>
          <input
            type="file"
            onChange={({ currentTarget }) => {
              if (currentTarget.files?.[0]) void install(device, currentTarget.files[0]);
              currentTarget.value = "";
            }}
          />
        </label>
      )}
      {canUse(device, Capability.APPS) && <Installed device={device} events={events} />}
    </div>
  );
}

function Installed({ device, events }: { device: Device; events: Events }) {
  const lastChange = events.all.value.findLast(({ action }) => /install|^app$/.test(action))?.sequence;
  const list = useLoaded((signal) => client.actions.listApps({ device: device.name }, { signal }), [lastChange]);
  const [chosen, setChosen] = useState("");
  if (list.error) return <Problem error={list.error} />;
  if (!list.value) return <Progress step={{ message: "Reading…" }} />;
  const { apps } = list.value;
  const target = apps.find(({ id }) => id === chosen) ?? apps[0];
  return (
    <>
      <Section title="Installed">
        {apps.length === 0 && <p class="muted">Only the system's apps.</p>}
        {apps.map((app) => (
          <AppRow
            key={app.id}
            device={device.name}
            app={app}
            chosen={app === target}
            choose={() => setChosen(app.id)}
          />
        ))}
      </Section>
      {target && canUse(device, Capability.PERMISSIONS) && <Permissions device={device.name} app={target} />}
      {target && canUse(device, Capability.PUSH) && (
        <Section title={`Push to ${getAppName(target)}`}>
          <LineForm
            label="Push notification"
            placeholder="Alert text, or a JSON payload"
            action="Send"
            run={(payload) =>
              runWithToast(
                () => client.actions.sendPush({ device: device.name, appId: target.id, payload }),
                "Sent the push",
              )
            }
          />
        </Section>
      )}
    </>
  );
}

function AppRow({ device, app, chosen, choose }: { device: string; app: App; chosen: boolean; choose(): void }) {
  const { actions } = client;
  const [request, name] = [{ device, appId: app.id }, getAppName(app)];
  const destroy = async (action: string, work: () => Promise<unknown>, success: string) => {
    const question = {
      title: `${action} ${name}?`,
      detail: "Its data on this device is deleted.",
      action,
      danger: true,
    };
    if (await confirm(question)) await runWithToast(work, success);
  };
  const commands: Command[] = [
    {
      icon: "refresh",
      label: "Restart",
      run: () => runWithToast(() => actions.launchApp({ ...request, restart: true })),
    },
    { icon: "stop", label: "Stop", run: () => runWithToast(() => actions.terminateApp(request), `Stopped ${name}`) },
    { icon: "close", label: "Reset…", run: () => destroy("Reset", () => actions.resetApp(request), `Reset ${name}`) },
    {
      icon: "trash",
      label: "Uninstall…",
      run: () => destroy("Uninstall", () => actions.uninstallApp(request), `Uninstalled ${name}`),
    },
  ];
  return (
    <div class="row" data-current={chosen}>
      <button type="button" aria-pressed={chosen} onClick={choose}>
        <div>
          <strong>{name}</strong>
          <small>{[app.displayName && app.id, app.version].filter(Boolean).join(" · ")}</small>
        </div>
      </button>
      <IconButton icon="play" label={`Launch ${name}`} run={() => runWithToast(() => actions.launchApp(request))} />
      <Menu label={`More for ${name}`} commands={commands} />
    </div>
  );
}

const ANSWERS = [
  ["Allow", "Allowed", PermissionState.ALLOWED],
  ["Deny", "Denied", PermissionState.DENIED],
  ["Ask", "The app will ask", PermissionState.UNDECIDED],
] as const;

function Permissions({ device, app }: { device: string; app: App }) {
  const [permission, setPermission] = useState(Permission.CAMERA);
  const answer = (state: PermissionState) => client.actions.setPermission({ device, appId: app.id, permission, state });
  return (
    <Section title={`Permissions of ${getAppName(app)}`}>
      <div class="line">
        <EnumSelect label="Permission" schema={PermissionSchema} value={permission} pick={setPermission} />
        {ANSWERS.map(([label, success, state]) => (
          <button key={label} type="button" class="button" onClick={() => runWithToast(() => answer(state), success)}>
            {label}
          </button>
        ))}
      </div>
    </Section>
  );
}
