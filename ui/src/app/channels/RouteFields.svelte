<script lang="ts">
  import type { RouteSettings } from "../../api/client";
  import FormRow from "../../controls/FormRow.svelte";
  import { PRIORITIES } from "./values";

  let { route = $bindable(), hasFilters = false }: { route: RouteSettings; hasFilters?: boolean } =
    $props();

  const FILTERS = [
    ["typeId", "Only the type"],
    ["project", "Only the project"],
    ["agent", "Only the agent"],
  ] as const;
</script>

<FormRow label="Priority">
  {#snippet children(control)}
    <select bind:value={route.minimumPriority} {...control}>
      {#each Object.entries(PRIORITIES) as [value, words] (value)}<option {value}>
          {words}
        </option>{/each}
    </select>
  {/snippet}
</FormRow>
<FormRow
  label="Include the message"
  help="Otherwise only the title, type, agent and project go. Questions need this."
  isCompact
>
  {#snippet children(control)}
    <input type="checkbox" role="switch" bind:checked={route.includeMessage} {...control} />
  {/snippet}
</FormRow>
<FormRow
  label="Only when you are away"
  help="At the desk it waits, and what you settle is never sent."
  isCompact
>
  {#snippet children(control)}
    <input type="checkbox" role="switch" bind:checked={route.onlyWhenAway} {...control} />
  {/snippet}
</FormRow>
<FormRow label="Wait first" help="It is sent only if it is still open by then." isCompact>
  {#snippet children(control)}
    <input
      type="number"
      min="0"
      max="86400"
      required
      bind:value={route.delaySeconds}
      {...control}
    />
    <span class="note">seconds</span>
  {/snippet}
</FormRow>
{#each hasFilters ? FILTERS : [] as [key, label] (key)}
  <FormRow {label}>
    {#snippet children(control)}
      <input
        type="text"
        placeholder="Any"
        spellcheck="false"
        bind:value={route[key]}
        {...control}
      />
    {/snippet}
  </FormRow>
{/each}
