<!-- One field of a channel's form, with the control that suits its type of input. -->
<script lang="ts">
  import type { FormField } from "../../api/types";
  import Button from "../../controls/Button.svelte";
  import FormRow from "../../controls/FormRow.svelte";

  interface Props {
    field: FormField;
    // The field's text. Null marks a stored secret for removal.
    value: string | null | undefined;
    /** Whether the field is a secret that already has a value. */
    isStored: boolean;
    problem?: string;
  }

  let { field, value = $bindable(), isStored, problem }: Props = $props();
  const { label, input, need, secret, choices } = $derived(field);
  const isOptional = $derived(
    (need === "optional" || need === "paired") && !field.default && input !== "flag",
  );
  const help = $derived(
    input === "list" && choices.length > 0
      ? `${field.help} From: ${choices.join(", ")}.`
      : field.help,
  );
  const placeholder = $derived.by(() => {
    if (value === null) return "Will be removed";
    if (isStored) return "Saved. Type to replace it";
    return field.default ?? (input === "json" || input === "secret_names" ? "A JSON object" : "");
  });
</script>

<FormRow {label} {help} {problem} {isOptional} isCompact={input === "flag"}>
  {#snippet children(control)}
    {#if input === "flag"}
      <input
        type="checkbox"
        role="switch"
        bind:checked={() => value === "true", (on) => (value = String(on))}
        {...control}
      />
    {:else if input === "choice"}
      <select bind:value {...control}>
        {#each choices as choice (choice)}<option value={choice}>
            {choice.replaceAll("_", " ")}
          </option>{/each}
      </select>
    {:else if input === "lines" || input === "json" || input === "secret_names"}
      <textarea bind:value rows="3" {placeholder} spellcheck="false" autocomplete="off" {...control}
      ></textarea>
    {:else}
      <input
        type={secret ? "password" : "text"}
        inputmode={input === "number" ? "numeric" : undefined}
        bind:value
        {placeholder}
        spellcheck="false"
        autocomplete={secret ? "new-password" : "off"}
        {...control}
      />
    {/if}
    {#if isStored && need !== "required"}
      <!--
        This toggles between null, which removes the stored secret, and blank, which keeps it.
      -->
      <Button look="plain" onclick={() => (value = value === null ? "" : null)}>
        {value === null ? "Keep" : "Remove"}<span class="for-screen-readers"> {label}</span>
      </Button>
    {/if}
  {/snippet}
</FormRow>

<style>
  textarea {
    min-width: 0;
    padding: var(--space-2);
    border: 1px solid var(--line-strong);
    border-radius: var(--radius-small);
    background: var(--surface);
    color: inherit;
    font: 12px var(--font-mono);
    resize: vertical;
  }
</style>
