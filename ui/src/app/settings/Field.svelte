<!-- A row of the settings form, which shows the error from its field's last save. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import FormRow from "../../controls/FormRow.svelte";
  import { getForm } from "./form.svelte";

  interface Props {
    /** The id of the row's control, and the name under which the form keeps its error. */
    name: string;
    label: string;
    help?: string;
    /** A problem to show although the value was saved. */
    warning?: string;
    children: Snippet;
  }

  const { name, label, help, warning, children }: Props = $props();
  const form = getForm();
  // The broker's message begins with the setting's key, which the label makes redundant.
  const problem = $derived(
    form
      .problem(name)
      ?.replace(/^[\w[\]]+: /, "")
      .replace(/^(?!it )\w+ (?=must|needs)/, "It ") ?? warning,
  );
</script>

<FormRow id={name} {label} {help} {problem} isCompact isGroup>{@render children()}</FormRow>
