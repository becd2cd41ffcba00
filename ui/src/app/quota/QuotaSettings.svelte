<!-- The settings that turn quota on, and decide how often it is read and when it warns. -->
<script lang="ts">
  import type { Settings } from "../../api/types";
  import { savedText } from "../../controls/saved.svelte";
  import Field from "../settings/Field.svelte";
  import { controlAttributes, getForm } from "../settings/form.svelte";
  import NumberInput from "../settings/NumberInput.svelte";
  import Switch from "../settings/Switch.svelte";

  const { settings }: { settings: Settings } = $props();
  const form = getForm();
  const THRESHOLDS = "quotaAlertPercents";

  // A word that is not a number is sent as text, so that the broker explains the error.
  const parsePercents = (text: string): (number | string)[] =>
    (text.match(/[^\s,;%]+/g) ?? []).map((word) => (/^\d+$/.test(word) ? Number(word) : word));
</script>

<h2 class="section-title">Settings</h2>
<div class="panel">
  <Switch
    name="quotaEnabled"
    label="Show quota"
    help="AgentNotify never reads or changes a sign-in."
    value={settings.quotaEnabled}
  />
  {#if settings.quotaEnabled}
    <Switch
      name="quotaPolling"
      label="Ask the agents' CLIs"
      help="It uses no tokens. Without it, figures come only while you work."
      value={settings.quotaPolling}
    />
    <Field
      name="quotaRefreshMinutes"
      label="Refresh every"
      help="While agents work. When they are idle, it waits three times as long."
    >
      <NumberInput name="quotaRefreshMinutes" value={settings.quotaRefreshMinutes} unit="minutes" />
    </Field>
    <Field
      name={THRESHOLDS}
      label="Warn at"
      help="You are told once as a limit falls to each of these. Leave it empty for no warnings."
    >
      <input
        {@attach savedText(
          () => settings.quotaAlertPercents.join(", "),
          (text) => form.save(THRESHOLDS, parsePercents(text)),
        )}
        {...controlAttributes(form, THRESHOLDS)}
      />
      <span class="note">% left</span>
    </Field>
  {/if}
</div>

<style>
  input {
    width: 84px;
  }
  .panel :global(.line > .note) {
    width: 48px;
  }
</style>
