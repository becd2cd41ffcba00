<!--
  The setting for a global hotkey. After a click, it records the next combination of keys.
-->
<script lang="ts">
  import Button from "../../controls/Button.svelte";
  import { liveResource } from "../live.svelte";
  import { describeCheck } from "../welcome/checks";
  import Field from "./Field.svelte";
  import { getForm } from "./form.svelte";
  import { formatHotkey, isSuperKey } from "./hotkey";

  /** The tray app takes a moment to register a hotkey, and no event reports the result. */
  const REGISTRATION_DELAY_MS = 500;

  interface Props {
    name: "hotkey" | "jumpHotkey";
    /** The field's label. In lower case, it is also the name of the hotkey's health check. */
    label: string;
    /** What the key does, without a full stop. */
    effect: string;
    value: string | null;
  }

  const { name, label, effect, value }: Props = $props();
  const form = getForm();
  const checks = liveResource("diagnostics", (api) => api.diagnostics());
  const check = $derived(checks.value?.find((check) => check.name === label.toLowerCase()));
  const warning = $derived.by(() => {
    if (!check || check.verdict === "ok") return undefined;
    // The remedy for a failure is to choose another key, which this field offers.
    if (check.verdict === "failed") return check.detail;
    // A field's warning is plain text, so the remedy's commands go in quotes.
    return describeCheck(check).replaceAll("`", '"');
  });
  let recording = $state(false);
  let isSuperDown = false;

  async function onkeydown(event: KeyboardEvent): Promise<void> {
    if (isSuperKey(event)) isSuperDown = true;
    const hotkey = recording ? formatHotkey(event, isSuperDown) : null;
    // Tab still moves the focus, and Escape cancels the recording.
    if (hotkey === null || hotkey === "Tab") return;
    event.preventDefault();
    recording = false;
    if (hotkey === "Escape") return;
    await save(hotkey);
  }

  async function save(hotkey: string | null): Promise<void> {
    await form.save(name, hotkey);
    setTimeout(checks.reload, REGISTRATION_DELAY_MS);
  }
</script>

<Field
  {name}
  {label}
  help={checks.value && !check ? `${effect}, once the tray app runs.` : `${effect}.`}
  {warning}
>
  <Button
    id={name}
    aria-label={recording
      ? `${label}: press the keys, or Escape`
      : `${label}: ${value ?? "none"}. Change it`}
    look={recording ? "solid" : "outline"}
    onclick={(event: Event) => {
      // Safari does not give a clicked button the keyboard.
      (event.currentTarget as HTMLElement).focus();
      recording = !recording;
      // The desktop may have kept the release of the key to itself.
      isSuperDown = false;
    }}
    onblur={() => (recording = false)}
    {onkeydown}
    onkeyup={(event: KeyboardEvent) => {
      if (isSuperKey(event)) isSuperDown = false;
    }}
  >
    {recording ? "Press the keys…" : (value?.replaceAll("+", " + ") ?? "None")}
  </Button>
  {#if value}<Button
      look="plain"
      icon="close"
      aria-label="Turn the {label.toLowerCase()} off"
      onclick={() => save(null)}
    />{/if}
</Field>
