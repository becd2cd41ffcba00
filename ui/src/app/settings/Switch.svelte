<!-- A row with a switch that saves the boolean setting `name`. -->
<script lang="ts">
  import { savedCheck } from "../../controls/saved.svelte";
  import Field from "./Field.svelte";
  import { controlAttributes, getForm } from "./form.svelte";

  const {
    name,
    label,
    help,
    value,
  }: { name: string; label: string; help?: string; value: boolean } = $props();
  const form = getForm();
</script>

<Field {name} {label} {help}>
  <input
    type="checkbox"
    role="switch"
    {@attach savedCheck(
      () => value,
      (on) => form.save(name, on),
    )}
    {...controlAttributes(form, name)}
  />
</Field>
