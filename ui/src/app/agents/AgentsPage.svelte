<script lang="ts">
  import type { Overview } from "../../api/types";
  import Prose from "../../controls/Prose.svelte";
  import AgentRows from "../../inbox/AgentRows.svelte";
  import Caveat from "../../inbox/Caveat.svelte";
  import { doubtOf } from "../../inbox/reach";
  import { clock } from "../../text/clock.svelte";
  import { Outcome } from "../outcome.svelte";
  import Connections from "./Connections.svelte";
  import Followers from "./Followers.svelte";
  import FollowForm from "./FollowForm.svelte";
  import { Attempt, followed, getLive } from "../live.svelte";
  import Loaded from "../Loaded.svelte";
  import Page from "../Page.svelte";

  const overview = followed((api) => api.overview(""));
  const live = getLive();
  const { api } = live;
  const isStale = $derived(live.failure !== null || overview.failure !== null);
  const jumping = new Attempt();
  const outcome = new Outcome();
  const said = $derived(jumping.problem ?? outcome.value ?? "");

  const jump = (agentId: string): Promise<boolean> =>
    jumping.run(async () => outcome.show((await api.jump({ agentId })).detail));
</script>

<Page title="Agents">
  <h2 class="section-title">Running now</h2>
  <Loaded resource={overview}>
    {#snippet children({ agents, summary }: Overview)}
      {const doubt = $derived(doubtOf(summary, clock.now))}
      {#if doubt && !isStale}
        <div class="reach">
          <Caveat title={doubt.title} text={doubt.text} />
        </div>
      {/if}
      <div class="panel">
        {#if agents.length > 0}
          <div class="rows">
            <AgentRows
              {api}
              onsent={(text: string) => outcome.show(text)}
              {agents}
              {isStale}
              onjump={jump}
            />
          </div>
        {:else if isStale || doubt}
          <p class="note">None that can be seen from here.</p>
        {:else}
          <p class="note">None. A connected agent shows up here as soon as it starts a session.</p>
        {/if}
      </div>
    {/snippet}
  </Loaded>

  <p class={["note", said && "outcome"]} role="status"><Prose text={said} /></p>
  <h2 class="section-title">Inboxes, timers, and what is followed</h2>
  <Followers />

  <h2 class="section-title">Follow something yourself</h2>
  <FollowForm />

  <h2 class="section-title">Connections</h2>
  <Connections />
</Page>

<style>
  .outcome {
    margin-top: var(--space-2);
  }
  .reach {
    margin-bottom: var(--space-2);
  }
  .rows {
    padding: var(--space-2) 0;
  }
</style>
