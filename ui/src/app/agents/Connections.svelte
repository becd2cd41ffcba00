<!--
  The coding agents that are installed on the broker's machine, and whether each is connected.
-->
<script lang="ts">
  import type { AgentConnection } from "../../api/types";
  import ConnectionRow from "./ConnectionRow.svelte";
  import { onDemandResource } from "../live.svelte";
  import Loaded from "../Loaded.svelte";

  const connections = onDemandResource((api) => api.connections());
</script>

<svelte:window onfocus={connections.reload} />

<Loaded resource={connections}>
  {#snippet children(all: AgentConnection[])}
    {const absent = $derived(all.filter(({ present }) => !present))}
    <ul class="panel">
      {#each all.filter(({ present }) => present) as connection (connection.id)}
        <ConnectionRow {connection} onchange={connections.reload} />
      {:else}
        <li>No coding agent was found on this machine. Start yours once, and come back.</li>
      {/each}
      {#if absent.length > 0}
        <li class="note">Not found: {absent.map(({ name }) => name).join(", ")}.</li>
      {/if}
    </ul>
  {/snippet}
</Loaded>
