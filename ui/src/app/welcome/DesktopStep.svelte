<!-- The setup's step for the system: the permission to notify, and starting at login. -->
<script lang="ts">
  import { Attempt } from "../../api/attempt.svelte";
  import FormRow from "../../controls/FormRow.svelte";
  import { getLive, liveResource } from "../live.svelte";
  import { SettingsForm, setForm } from "../settings/form.svelte";
  import GnomeExtensionField from "../settings/GnomeExtensionField.svelte";
  import { findCheck } from "./checks";
  import PermissionRow from "./PermissionRow.svelte";
  import StatusRow from "./StatusRow.svelte";
  import Step from "./Step.svelte";

  interface Props {
    /** Whether the saved setting is the user's own choice. If not, the switch starts on. */
    hasChosenLogin: boolean;
    onback: () => void;
    onnext: () => void;
  }

  const { hasChosenLogin, onback, onnext }: Props = $props();
  const { api } = getLive();
  const attempt = new Attempt();
  const checks = liveResource("diagnostics", (api) => api.diagnostics());
  const settings = liveResource("settings", (api) => api.settings());
  setForm(new SettingsForm(api, settings));

  // Only the tray app has a login entry, and so this check.
  const hasLoginEntry = $derived(findCheck(checks.value, "start at login") !== undefined);
  let choice = $state<boolean | null>(null);
  const startsAtLogin = $derived(
    choice ?? (!hasChosenLogin || settings.value?.launchAtStartup === true),
  );
  const isLoaded = $derived(checks.value !== null && settings.value !== null);
  const failure = $derived(isLoaded ? null : (checks.failure ?? settings.failure));

  async function saveAndGoOn(): Promise<void> {
    // Nothing is saved that the user has not seen.
    if (!isLoaded) return;
    const isSaved =
      !hasLoginEntry ||
      (await attempt.run(() => api.changeSetting("launchAtStartup", startsAtLogin)));
    if (isSaved) onnext();
  }
</script>

<Step
  title="Fit it into your desktop"
  lead="To reach you, AgentNotify has to be running, and allowed to show notifications."
  nextLabel={failure ? "Skip" : "Continue"}
  isSkip={failure !== null}
  {onback}
  onnext={failure ? onnext : saveAndGoOn}
>
  <div class="panel">
    <PermissionRow />
    {#if isLoaded}
      {#if hasLoginEntry}
        <FormRow
          label="Start at login"
          help="It starts in the tray, without a window."
          problem={attempt.problem ?? undefined}
          isCompact
        >
          {#snippet children(control)}
            <input
              type="checkbox"
              role="switch"
              checked={startsAtLogin}
              onchange={(event) => (choice = event.currentTarget.checked)}
              {...control}
            />
          {/snippet}
        </FormRow>
      {:else}
        <StatusRow
          tone="plain"
          title="Start at login"
          text="To have the daemon start by itself, run `agentnotify service install`."
        />
      {/if}
    {:else if failure}
      <StatusRow tone="failed" title="Start at login could not be read" text={failure.message} />
    {:else}
      <StatusRow tone="plain" title="Start at login" text="Checking…" />
    {/if}
    <GnomeExtensionField />
  </div>
</Step>
