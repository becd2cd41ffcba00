<!--
  The list of subscriptions, timers and unread inboxes, grouped by their owner: the user or an
  agent. A subscription follows a stream, which is one feed of events at a provider such as GitHub.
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
            // "Source" is another name for a stream, so `sourceId` is the stream's id.
            .filter(({ sourceId }) => sourceId === subscription.sourceId)
            .map((stream) => ({ subscription, stream })),
        ),
    });
    // A group is shown if it has a subscription, a timer or unacknowledged inbox entries. A live
    // agent without hooks is shown even with none of these: the page's "Running now" section leaves
    // it out, so the user can message it only from here. `status` says whether an agent's session
    // is live, and `state` says what the agent is doing, which is null unless hooks report it.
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
