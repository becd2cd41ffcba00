<!-- The person, and each agent that has something to show here. -->
<script lang="ts">
  import type { AgentView, Stream, Subscription } from "../../api/types";
  import { followed } from "../live.svelte";
  import Loaded from "../Loaded.svelte";
  import Follower from "./Follower.svelte";

  interface Group {
    agent: AgentView | null;
    follows: { subscription: Subscription; stream: Stream }[];
  }

  const groups = followed(async (api): Promise<Group[]> => {
    const [agents, subscriptions, streams] = await Promise.all([
      api.agents(),
      api.subscriptions(),
      api.streams(),
    ]);
    const groupOf = (agent: AgentView | null): Group => ({
      agent,
      follows: subscriptions
        .filter(({ agentId }) => agentId === (agent?.agentId ?? null))
        .flatMap((subscription) =>
          streams
            .filter(({ sourceId }) => sourceId === subscription.sourceId)
            .map((stream) => ({ subscription, stream })),
        ),
    });
    // An agent without hooks has no row above, so this is where it can be written to.
    const matters = ({ agent, follows }: Group): boolean =>
      follows.length > 0 ||
      (agent !== null &&
        (agent.itemCounts.unacked > 0 || (agent.status === "active" && agent.state === null)));
    return [null, ...agents].map(groupOf).filter(matters);
  });
</script>

<Loaded resource={groups}>
  {#snippet children(all: Group[])}
    <ul class="panel">
      {#each all as { agent, follows } (agent?.agentId)}
        <Follower {agent} {follows} />
      {:else}
        <li class="note">
          Nothing yet. An agent that opens a pull request can follow it, and is woken for each
          review and failed run.
        </li>
      {/each}
    </ul>
  {/snippet}
</Loaded>
