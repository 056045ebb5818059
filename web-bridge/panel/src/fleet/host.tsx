import { type Host, HostState, HostStateSchema, Scope } from "simmux";
import { jobs, runJob } from "../state/jobs.js";
import { client, hasScope } from "../state/session.js";
import { confirm } from "../ui/confirm.js";
import { Problem, Progress } from "../ui/controls.js";
import { formatEnumName } from "../ui/format.js";
import { showSuccess } from "../ui/toasts.js";

export function HostHeading({ host }: { host: Host }) {
  const job = jobs.value.get(`host ${host.name}`);
  const ready = host.state === HostState.READY;
  const note = ready ? host.kind !== host.name && host.kind : formatEnumName(HostStateSchema, host.state).toLowerCase();
  return (
    <>
      <h2>
        <span>{host.name}</span>
        <small data-failing={host.state === HostState.FAILING}>{note}</small>
      </h2>
      {job ? (
        <Progress step={job} />
      ) : host.problem ? (
        <Problem error={host.problem}>
          <Repair host={host} />
        </Problem>
      ) : (
        <Repair host={host} />
      )}
    </>
  );
}

function Repair({ host }: { host: Host }) {
  if (!hasScope(Scope.ADMIN)) return null;
  const missing = host.problem?.metadata.package;
  if (missing) {
    return (
      <button type="button" class="button primary" onClick={() => setUp(host, missing)}>
        Set up…
      </button>
    );
  }
  if (host.state !== HostState.STOPPED && host.state !== HostState.FAILING) return null;
  const start = () => runJob(`host ${host.name}`, "Connecting…", () => client.hosts.startHost({ name: host.name }));
  return (
    <button type="button" class="button" onClick={start}>
      {host.state === HostState.STOPPED ? "Start" : "Try again"}
    </button>
  );
}

async function setUp({ name }: Host, missing: string): Promise<void> {
  const detail = `simmux will download ${missing} with npm, install it in a directory of its own on ${name}, and run it there to stream devices.`;
  if (!(await confirm({ title: `Install tools on ${name}?`, detail, action: "Install" }))) return;
  await runJob(`host ${name}`, "Installing…", async (report) => {
    for await (const { progress } of client.hosts.setUpHost({ name })) if (progress) report(progress);
    showSuccess(`${name} is set up`);
  });
}
