import { useSignalEffect } from "@preact/signals";
import { DeviceView } from "./device/device-view.js";
import { Screen } from "./device/screen.js";
import { Sidebar } from "./fleet/sidebar.js";
import { Wall } from "./fleet/wall.js";
import { devices, outage, selected } from "./state/fleet.js";
import { sidebarCovers, sidebarOpen } from "./state/preferences.js";
import { route } from "./state/route.js";
import { linkProblem, signedOut } from "./state/session.js";
import { Confirmation } from "./ui/confirm.js";
import { Problem } from "./ui/controls.js";
import { Header } from "./ui/header.js";
import { Notice } from "./ui/notice.js";
import { Toasts } from "./ui/toasts.js";

export function App() {
  useSignalEffect(() => {
    document.title = selected.value ? `${selected.value.displayName} · simmux` : "simmux";
  });
  if (signedOut.value) return <SignIn />;
  if (!devices.value) {
    return (
      <main class="alone">
        {outage.value && (
          <Notice icon="alert" title="Reconnecting…">
            <Problem error={outage.value} />
          </Notice>
        )}
      </main>
    );
  }
  if (route.value.embed) {
    return (
      <main class="embed">
        <Screen name={selected.value?.name ?? route.value.device} details={selected.value} />
      </main>
    );
  }
  return (
    <div class="app" data-sidebar={sidebarOpen.value ? "open" : "closed"}>
      <Sidebar />
      <main inert={sidebarCovers()}>
        {outage.value && (
          <p class="outage" role="status">
            {outage.value.message} Reconnecting…
          </p>
        )}
        <Page />
      </main>
      <Toasts />
      <Confirmation />
    </div>
  );
}

function Page() {
  if (route.value.wall) return <Wall />;
  if (selected.value) return <DeviceView key={selected.value.name} device={selected.value} />;
  const missing = route.value.device;
  return (
    <>
      <Header title="simmux" />
      {missing ? (
        <Notice
          icon="phone"
          title={`No device is called ${missing}`}
          detail="It may have ended. Pick one from the list."
        />
      ) : (
        <Notice icon="phone" title="No devices yet">
          <p>
            Add a host with <code>simmux host add</code>, or try <code>simmux serve --demo</code>.
          </p>
        </Notice>
      )}
    </>
  );
}

function SignIn() {
  return (
    <main class="alone">
      <Notice icon="lock" title={linkProblem.value || "Sign in with a link"}>
        <p>Run this where simmux is installed, and open the link that it prints.</p>
        <code class="command">simmux panel</code>
      </Notice>
    </main>
  );
}
