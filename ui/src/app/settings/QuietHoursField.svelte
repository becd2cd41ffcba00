<!-- The setting for quiet hours: a switch, and the times at which they start and end. -->
<script lang="ts">
  import type { QuietHoursSettings } from "../../api/types";
  import { savedCheck, savedText } from "../../controls/saved.svelte";
  import Field from "./Field.svelte";
  import { controlAttributes, getForm } from "./form.svelte";

  const KEY = "quietHours";
  const NIGHT = { start: "22:00", end: "07:00" };

  const { value }: { value: QuietHoursSettings | null } = $props();
  const form = getForm();

  // Existing hours are only switched on or off, so that their times are kept.
  const setEnabled = (on: boolean): Promise<boolean> =>
    value ? form.save(`${KEY}.enabled`, on, KEY) : form.save(KEY, on ? NIGHT : null);
</script>

{#snippet time(label: string, part: "start" | "end")}
  <input
    type="time"
    aria-label={label}
    {@attach savedText(
      () => value?.[part] ?? "",
      (text) => form.save(`${KEY}.${part}`, text, KEY),
    )}
  />
{/snippet}

<Field
  name={KEY}
  label="Quiet hours"
  help="A pause every day, by the clock of the machine that AgentNotify runs on."
>
  {#if value?.enabled}
    {@render time("From", "start")}
    <span class="note">to</span>
    {@render time("Until", "end")}
  {/if}
  <input
    type="checkbox"
    role="switch"
    {@attach savedCheck(() => value?.enabled ?? false, setEnabled)}
    {...controlAttributes(form, KEY)}
  />
</Field>
