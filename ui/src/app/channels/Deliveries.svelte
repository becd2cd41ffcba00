<!-- The latest deliveries to channels, with a filter by state. -->
<script lang="ts">
  import type { ChannelView, Delivery, DeliveryState } from "../../api/types";
  import { liveResource } from "../live.svelte";
  import Loaded from "../Loaded.svelte";
  import { rememberInTab } from "../memory.svelte";
  import DeliveryRow from "./DeliveryRow.svelte";

  const { channels }: { channels: ChannelView[] } = $props();

  const LIMIT = 50;
  const STATES = {
    "": "All deliveries",
    dead_letter: "Given up",
    retry: "Being retried",
    pending: "Waiting",
    delivered: "Delivered",
  };
  const filter = rememberInTab<{ state: DeliveryState | "" }>("deliveries", { state: "" });
  const deliveries = liveResource("deliveries", (api) =>
    api.deliveries(filter.state || undefined, LIMIT),
  );
</script>

<div class="line head">
  <h2 class="section-title grow">Deliveries</h2>
  <select aria-label="Which deliveries" bind:value={filter.state} onchange={deliveries.reload}>
    {#each Object.entries(STATES) as [value, words] (value)}<option {value}>{words}</option>{/each}
  </select>
</div>
<Loaded resource={deliveries}>
  {#snippet children(all: Delivery[])}
    <ul class="panel" aria-label="Deliveries">
      {#each all as delivery (delivery.id)}
        <DeliveryRow {delivery} channel={channels.find(({ id }) => id === delivery.providerId)} />
      {:else}
        <li class="note">
          {filter.state
            ? "There are none of these."
            : "Nothing has gone out yet. Tests are not listed."}
        </li>
      {/each}
      {#if all.length === LIMIT}<li class="note">These are the latest {LIMIT}.</li>{/if}
    </ul>
  {/snippet}
</Loaded>

<style>
  .head {
    margin: var(--space-6) 0 var(--space-2);
  }
  h2 {
    margin-block: 0;
  }
</style>
