<!-- The fields of a route, which decide what is sent to a channel and when. -->
<script lang="ts">
  import type { RouteSettings } from "../../api/client";
  import FormRow from "../../controls/FormRow.svelte";
  import { knownTypes } from "../known-types";
  import { liveResource } from "../live.svelte";
  import { PRIORITIES } from "./values";

  interface Props {
    route: RouteSettings;
    /** Whether to show the filters by type, project and agent too. */
    hasFilters?: boolean;
    onchange: (changes: Partial<RouteSettings>) => void;
  }

  const NAME_FILTERS = [
    ["project", "Only the project"],
    ["agent", "Only the agent"],
  ] as const;

  const { route, hasFilters = false, onchange }: Props = $props();
  const settings = liveResource("settings", (api) => api.settings());
  const types = $derived(knownTypes(settings.value));
</script>

<FormRow label="Priority">
  {#snippet children(control)}
    <select
      bind:value={() => route.minimumPriority, (minimumPriority) => onchange({ minimumPriority })}
      {...control}
    >
      {#each Object.entries(PRIORITIES) as [value, words] (value)}
        <option {value}>{words}</option>
      {/each}
    </select>
  {/snippet}
</FormRow>
<FormRow
  label="Include the message"
  help="Otherwise only the title, type, agent and project are sent. Questions need this."
  isCompact
>
  {#snippet children(control)}
    <input
      type="checkbox"
      role="switch"
      bind:checked={() => route.includeMessage, (includeMessage) => onchange({ includeMessage })}
      {...control}
    />
  {/snippet}
</FormRow>
<FormRow
  label="Only when you are away"
  help="Nothing is sent while you are at the computer, nor once you have dealt with it."
  isCompact
>
  {#snippet children(control)}
    <input
      type="checkbox"
      role="switch"
      bind:checked={() => route.onlyWhenAway, (onlyWhenAway) => onchange({ onlyWhenAway })}
      {...control}
    />
  {/snippet}
</FormRow>
<FormRow label="Wait first" help="It is sent only if it is still open by then." isCompact>
  {#snippet children(control)}
    <input
      type="number"
      min="0"
      max="86400"
      required
      bind:value={() => route.delaySeconds, (delaySeconds) => onchange({ delaySeconds })}
      {...control}
    />
    <span class="note">seconds</span>
  {/snippet}
</FormRow>
{#if hasFilters}
  <FormRow label="Only the type">
    {#snippet children(control)}
      <select
        bind:value={() => route.typeId ?? "", (id) => onchange({ typeId: id || null })}
        {...control}
      >
        <option value="">Any</option>
        {#each types as { id, look } (id)}<option value={id}>{look.label}</option>{/each}
        {#if route.typeId && types.every(({ id }) => id !== route.typeId)}
          <option value={route.typeId}>{route.typeId} (not among your types)</option>
        {/if}
      </select>
    {/snippet}
  </FormRow>
  {#each NAME_FILTERS as [key, label] (key)}
    <FormRow {label}>
      {#snippet children(control)}
        <input
          type="text"
          placeholder="Any"
          spellcheck="false"
          bind:value={() => route[key] ?? "", (name) => onchange({ [key]: name || null })}
          {...control}
        />
      {/snippet}
    </FormRow>
  {/each}
{/if}
