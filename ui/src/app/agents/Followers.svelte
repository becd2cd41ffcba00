<!--
  The list of subscriptions, timers and unread inboxes, grouped by their owner: the user or an
  agent.
-->
<script lang="ts">
  import type { AgentView, Stream, Subscription, Timer } from "../../api/types";
  import { liveResource } from "../live.svelte";
  import Loaded from "../Loaded.svelte";
  import Follower from "./Follower.svelte";

  interface Group {
    agent: AgentView | null;
    follows: { subscription: Subscription; stream: Stream }[];
    timers: Timer[];
  }

  const groups = liveResource("followers", async (api): Promise<Group[]> => {
    const [agents, subscriptions, streams, timers] = await Promise.all([
      api.agents(),
      api.subscriptions(),
      api.streams(),
      api.timers(),
    ]);
    const groupOf = (agent: AgentView | null): Group => ({
      agent,
      timers: timers.filter(
        ({ agentId, status }) => agentId === (agent?.agentId ?? null) && status !== "fired",
      ),
      follows: subscriptions
        .filter(({ agentId }) => agentId === (agent?.agentId ?? null))
        .flatMap((subscription) =>
          streams
            .filter(({ sourceId }) => sourceId === subscription.sourceId)
            .map((stream) => ({ subscription, stream })),
        ),
    });
    // An agent without hooks is not under "Running now", so it can be messaged only from here. Its
    // `state` is null.
    const hasContent = ({ agent, follows, timers }: Group): boolean =>
      follows.length > 0 ||
      timers.length > 0 ||
      (agent !== null &&
        (agent.itemCounts.unacked > 0 || (agent.status === "active" && agent.state === null)));
    // `null` stands for the user.
    return [null, ...agents].map(groupOf).filter(hasContent);
  });
</script>

<Loaded resource={groups}>
  {#snippet children(all: Group[])}
    <ul class="panel">
      {#each all as { agent, follows, timers } (agent?.agentId)}
        <Follower {agent} {follows} {timers} />
      {:else}
        <li class="note">
          Nothing yet. An agent that opens a pull request can follow it, and is woken for each
          review and failed run.
        </li>
      {/each}
    </ul>
  {/snippet}
</Loaded>
