<!-- The Settings page. Each control saves its own setting as soon as it changes. -->
<script lang="ts">
  import type { Settings } from "../../api/types";
  import { TemporaryMessage } from "../temporary-message.svelte";
  import SecretsNotice from "../SecretsNotice.svelte";
  import ConfirmButton from "../../controls/ConfirmButton.svelte";
  import { onDemandResource, liveResource, getLive } from "../live.svelte";
  import Loaded from "../Loaded.svelte";
  import Page from "../Page.svelte";
  import CustomTypesSection from "./CustomTypesSection.svelte";
  import Field from "./Field.svelte";
  import { SettingsForm, setForm } from "./form.svelte";
  import GnomeExtensionField from "./GnomeExtensionField.svelte";
  import HotkeyField from "./HotkeyField.svelte";
  import NumberInput from "./NumberInput.svelte";
  import QuickRepliesField from "./QuickRepliesField.svelte";
  import QuietHoursField from "./QuietHoursField.svelte";
  import RetentionField from "./RetentionField.svelte";
  import SoundsSection from "./SoundsSection.svelte";
  import Switch from "./Switch.svelte";
  import TypesSection from "./TypesSection.svelte";

  const { api } = getLive();
  const resource = liveResource("settings", (api) => api.settings());
  const sounds = onDemandResource((api) => api.sounds());
  const form = setForm(new SettingsForm(api, resource));
  const rotated = new TemporaryMessage();

  async function rotateToken(): Promise<void> {
    rotated.clear();
    const isRotated = await form.attemptFor("token").run(() => api.rotateToken());
    if (isRotated) rotated.show("Replaced. `agentnotify token` prints the new one.");
  }
</script>

<Page title="Settings">
  {#snippet actions()}<span class="note">Changes apply at once.</span>{/snippet}
  <Loaded {resource}>
    {#snippet children(settings: Settings)}
      <h2 class="section-title">General</h2>
      <div class="panel">
        <GnomeExtensionField />
        <HotkeyField
          name="hotkey"
          label="Hotkey"
          effect="Shows and hides the popover"
          value={settings.hotkey}
        />
        <HotkeyField
          name="jumpHotkey"
          label="Jump hotkey"
          effect="Takes you to the terminal of the next agent that waits"
          value={settings.jumpHotkey}
        />
        <Switch
          name="launchAtStartup"
          label="Start at login"
          help="Starts the tray app when you sign in."
          value={settings.launchAtStartup}
        />
        <RetentionField value={settings.historyRetentionDays} />
        <Field
          name="withholdPromptSeconds"
          label="Time to answer here"
          help="Some agents hide their own prompt while a card has buttons. While you are at the computer, their prompt shows after this long."
        >
          <NumberInput
            name="withholdPromptSeconds"
            value={settings.withholdPromptSeconds}
            unit="seconds"
          />
        </Field>
      </div>

      <h2 class="section-title">Agents</h2>
      <div class="panel">
        <QuickRepliesField value={settings.quickReplies} />
        <Field
          name="stalledAfterMinutes"
          label="Stalled after"
          help="A working agent that is silent for this long says so, and notifies you once. 0 turns that off."
        >
          <NumberInput
            name="stalledAfterMinutes"
            value={settings.stalledAfterMinutes}
            unit="minutes"
          />
        </Field>
      </div>

      <h2 class="section-title">Toasts</h2>
      <div class="panel">
        <Switch
          name="pauseNotifications"
          label="Pause"
          help="Stops toasts and sounds. Everything is still listed."
          value={settings.pauseNotifications}
        />
        <QuietHoursField value={settings.quietHours} />
        <Switch
          name="quietWhileLooking"
          label="Quiet while you look"
          help="No toast for the terminal in front of you. If its agent still waits when you look away, you get one then."
          value={settings.quietWhileLooking}
        />
        <Field
          name="awayAfterSeconds"
          label="Away after"
          help="You count as away after this long without input, or when the screen is locked."
        >
          <NumberInput name="awayAfterSeconds" value={settings.awayAfterSeconds} unit="seconds" />
        </Field>
        <Field
          name="maxVisibleToasts"
          label="Toasts at once"
          help="The rest fold into one summary."
        >
          <NumberInput name="maxVisibleToasts" value={settings.maxVisibleToasts} />
        </Field>
      </div>

      <SoundsSection {settings} {sounds} />
      <TypesSection {settings} sounds={sounds.value ?? []} />
      <CustomTypesSection types={settings.customNotificationTypes} />

      <h2 class="section-title">Access</h2>
      <div class="panel">
        <Field name="port" label="Port" help="For scripts and browsers.">
          <NumberInput name="port" value={settings.port} />
        </Field>
        <Field
          name="token"
          label="The agents' token"
          help={rotated.value ??
            "Hooks and the CLI find a new one by themselves; a script that keeps a copy does not."}
        >
          <ConfirmButton
            label="Replace"
            question="The old one stops working."
            onconfirm={rotateToken}
          />
        </Field>
        <Field name="browsers" label="Browsers" help="A browser stays signed in for 30 days.">
          <ConfirmButton
            label="Sign all out"
            question="Each then needs a new link."
            onconfirm={() => form.attemptFor("browsers").run(() => api.signOutBrowsers())}
          />
        </Field>
        <div><SecretsNotice /></div>
      </div>
    {/snippet}
  </Loaded>
</Page>
