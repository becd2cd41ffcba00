<!-- A field that saves the numeric setting `name`, followed by its unit. -->
<script lang="ts">
  import { savedText } from "../../controls/saved.svelte";
  import { controlAttributes, getForm, parseNumber } from "./form.svelte";

  const { name, value, unit }: { name: string; value: number; unit?: string } = $props();
  const form = getForm();
</script>

<input
  type="number"
  {@attach savedText(
    () => String(value),
    (text) => form.save(name, parseNumber(text)),
  )}
  {...controlAttributes(form, name)}
/>
{#if unit}<span class="note">{unit}</span>{/if}
