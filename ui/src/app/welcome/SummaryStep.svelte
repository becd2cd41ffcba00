<!-- The setup's last step: what is in place, what is not, and where AgentNotify is from now on. -->
<script lang="ts">
  import { liveResource, onDemandResource } from "../live.svelte";
  import { describeCheck, findCheck, type Tone } from "./checks";
  import StatusRow from "./StatusRow.svelte";
  import Step from "./Step.svelte";

  interface Row {
    tone: Tone;
    title: string;
    text: string;
  }

  const { answerSource, onback }: { answerSource: string | null; onback: () => void } = $props();
  const checks = liveResource("diagnostics", (api) => api.diagnostics());
  const settings = liveResource("settings", (api) => api.settings());
  const connections = onDemandResource((api) => api.connections());
  const extension = onDemandResource((api) => api.gnomeExtension());

  function agentsRow(): Row | null {
    if (!connections.value) return null;
    const connected = connections.value.filter((agent) => agent.connected);
    if (connected.length === 0) {
      const text = "Connect one on the Agents page, or run `agentnotify install --all`.";
      return { tone: "warning", title: "No agent is connected", text };
    }
    const names = new Intl.ListFormat("en").format(connected.map(({ name }) => name));
    const title = `${names} ${connected.length === 1 ? "is" : "are"} connected`;
    for (const { name, problems } of connected) {
      const [problem] = problems;
      if (problem) return { tone: "warning", title, text: `${name}: ${describeCheck(problem)}` };
    }
    return { tone: "ok", title, text: "Restart the sessions that are running now." };
  }

  function toastsRow(): Row {
    if (answerSource === "toast") {
      return { tone: "ok", title: "Toasts work", text: "You answered the test from one." };
    }
    const text = "`agentnotify doctor --interactive` tries them, and the rest of your desktop.";
    return { tone: "plain", title: "No toast was answered", text };
  }

  /** Returns the row for a check: its problem under `title`, or else `ifWell`. */
  function checkRow(name: string, title: string, ifWell: Row | null): Row | null {
    const check = findCheck(checks.value, name);
    if (!check) return null;
    if (check.verdict === "ok") return ifWell;
    return { tone: check.verdict, title, text: describeCheck(check) };
  }

  function loginRow(): Row | null {
    const text = "The tray icon's menu changes this.";
    const ifWell: Row = settings.value?.launchAtStartup
      ? { tone: "ok", title: "It starts at login", text }
      : { tone: "plain", title: "It does not start at login", text };
    return checkRow("start at login", "It may not start at login", ifWell);
  }

  function trayRow(): Row | null {
    let title = "It stays in the tray";
    let text = "Click its icon to see who is waiting.";
    if (navigator.userAgent.includes("Windows")) {
      text += " Windows hides new icons under the ^ on the taskbar, so drag it out of there.";
    } else if (navigator.userAgent.includes("Macintosh")) {
      title = "It stays in the menu bar";
      text += " In a full menu bar, the notch can hide it.";
    }
    return checkRow("tray", "It has no tray icon", { tone: "ok", title, text });
  }

  function hotkeyRow(): Row | null {
    const hotkey = settings.value?.hotkey;
    const text = "It works in any window. Settings changes it.";
    const ifWell: Row | null = hotkey
      ? { tone: "ok", title: `${hotkey} opens the list`, text }
      : null;
    return checkRow("hotkey", "The hotkey needs setting up", ifWell);
  }

  function extensionRow(): Row | null {
    if (extension.value?.state !== "needsLogin") return null;
    const text = "Log out and in again. Until then, Jump cannot raise a terminal.";
    return { tone: "warning", title: "The GNOME extension needs a new login", text };
  }

  function failureRow(): Row | null {
    const failure = checks.failure ?? settings.failure ?? connections.failure;
    if (!failure) return null;
    return { tone: "failed", title: "The setup could not be checked", text: failure.message };
  }

  const rows = $derived(
    [
      failureRow(),
      agentsRow(),
      toastsRow(),
      loginRow(),
      trayRow(),
      hotkeyRow(),
      extensionRow(),
    ].filter((row) => row !== null),
  );
  const isAllWell = $derived(rows.every(({ tone }) => tone === "ok" || tone === "plain"));
  const isLoading = $derived(
    [checks, settings, connections, extension].some(({ value, failure }) => !value && !failure),
  );
  const verdict = $derived(isAllWell ? "You are set up" : "Nearly there");
</script>

<Step
  title={isLoading ? "Checking the setup…" : verdict}
  lead="You can close this window. AgentNotify keeps running."
  nextLabel="Open the Inbox"
  {onback}
  onnext={() => (location.hash = "#/inbox")}
>
  <div class="panel">
    {#each rows as row (row.title)}<StatusRow {...row} />{/each}
  </div>
</Step>
