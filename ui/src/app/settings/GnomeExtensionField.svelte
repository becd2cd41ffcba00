<!-- The row that installs or removes AgentNotify's GNOME extension. Other desktops have none. -->
<script lang="ts">
  import type { GnomeExtensionState } from "../../api/types";
  import Button from "../../controls/Button.svelte";
  import { onDemandResource } from "../live.svelte";
  import Field from "./Field.svelte";
  import { getForm } from "./form.svelte";

  const NAME = "gnomeExtension";
  const PURPOSE =
    "Lets Jump raise a terminal, keeps the one you look at quiet, and opens the popover at its icon.";
  /** What installing is called in each state where it helps. */
  const INSTALL_LABELS: Partial<Record<GnomeExtensionState, string>> = {
    notInstalled: "Install",
    outdated: "Update",
    turnedOff: "Turn on",
  };
  const HELP: Partial<Record<GnomeExtensionState, string>> = {
    needsLogin:
      "Installed. Log out and in again to start it: GNOME loads extensions only at login.",
    active: `Running. ${PURPOSE}`,
  };

  const form = getForm();
  const extension = onDemandResource((api) => api.gnomeExtension());
  const status = $derived(extension.value);
  const installLabel = $derived(status && INSTALL_LABELS[status.state]);
  const warning = $derived(
    status?.state === "blocked"
      ? `${status.detail}. ${status.remedy ?? ""}`
      : extension.failure?.message,
  );

  function change(action: "install" | "uninstall"): Promise<boolean> {
    return form.attemptFor(NAME).run(async () => {
      extension.value = await form.api.changeGnomeExtension(action);
    });
  }
</script>

{#if status ? status.state !== "unneeded" : extension.failure?.code === "conflict"}
  <Field
    name={NAME}
    label="GNOME extension"
    help={(status && HELP[status.state]) ?? PURPOSE}
    {warning}
  >
    {#if installLabel}
      <Button look="solid" onclick={() => change("install")}>{installLabel}</Button>
    {/if}
    {#if status?.state !== "notInstalled"}
      <Button look="outline" onclick={() => change("uninstall")}>Remove</Button>
    {/if}
  </Field>
{/if}
