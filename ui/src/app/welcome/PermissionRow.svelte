<!-- Has the system ask whether AgentNotify may show toasts, and says what came of it. -->
<script lang="ts">
  import { onMount } from "svelte";
  import type { ToastPermissionState } from "../../api/types";
  import Button from "../../controls/Button.svelte";
  import { getLive, onDemandResource } from "../live.svelte";
  import type { Tone } from "./checks";
  import StatusRow from "./StatusRow.svelte";

  const LOOKS: Record<ToastPermissionState, { tone: Tone; title: string }> = {
    allowed: { tone: "ok", title: "Notifications are allowed" },
    banners_only: { tone: "warning", title: "Notifications do not stay" },
    not_asked: { tone: "warning", title: "Allow notifications" },
    denied: { tone: "failed", title: "Notifications are off" },
    unknown: { tone: "plain", title: "Notifications" },
    no_desktop: { tone: "plain", title: "No desktop" },
  };

  const { api } = getLive();
  const permission = onDemandResource((api) => api.toastPermission());

  // The request lasts until the user has answered the system. If it fails, the check says why.
  onMount(() => void api.requestToastPermission().then(permission.reload, permission.reload));
</script>

<!-- The user changes the permission in the system's settings, and then comes back. -->
<svelte:window onfocus={permission.reload} />

<div role="status">
  {#if permission.value}
    {const { state, detail, advice } = $derived(permission.value)}
    {const { tone, title } = $derived(LOOKS[state])}
    <StatusRow
      {tone}
      {title}
      text="{detail}. {state === 'unknown' ? 'The test will show.' : (advice ?? '')}"
    >
      {#if tone === "warning" || tone === "failed"}
        <Button onclick={permission.reload}>Check again</Button>
      {/if}
    </StatusRow>
  {:else}
    <StatusRow
      tone={permission.failure ? "failed" : "plain"}
      title="Notifications"
      text={permission.failure?.message ?? "Checking…"}
    />
  {/if}
</div>
