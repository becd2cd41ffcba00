<script lang="ts">
  import type { AgentView, Stream, Subscription } from "../../api/types";
  import Button from "../../controls/Button.svelte";
  import MessageBox from "../../inbox/MessageBox.svelte";
  import { visible } from "../../text/text";
  import { Attempt, getLive } from "../live.svelte";

  interface Props {
    /** `null` for the person. */
    agent: AgentView | null;
    follows: { subscription: Subscription; stream: Stream }[];
  }

  const HEALTH = { active: "Healthy", paused: "Paused", error: "Failing" } as const;

  const { agent, follows }: Props = $props();
  const { api } = getLive();
  const attempt = new Attempt();
  let writing = $state(false);
  let outcome = $state<string | null>(null);

  const name = $derived(agent ? visible(agent.project ?? agent.agentId) : "You");
  const facts = $derived(
    agent
      ? [
          agent.project && agent.agentId,
          agent.host,
          `${String(agent.itemCounts.unacked)} unacked`,
          agent.status === "offline" ? "gone" : !agent.notifyCapable && "nothing wakes it",
        ]
      : ["as notifications"],
  );

  /** `pr 167` from `repo:acme/shop:pr:167`: what the stream's own key does not say. */
  function subject(
    { trackedResourceRef: ref, filter }: Subscription,
    { streamKey }: Stream,
  ): string {
    if (ref === null) return filter === null ? "" : "filtered";
    return (ref.split(`${streamKey}:`).at(-1) ?? ref).replaceAll(":", " ");
  }
</script>

<li class="stack" aria-label={name}>
  <div class="line">
    <p class="grow">
      <strong>{name}</strong>
      <span class="note">{visible(facts.filter(Boolean).join(" · "))}</span>
    </p>
    {#if agent}
      <Button icon="message" aria-expanded={writing} onclick={() => (writing = !writing)}>
        Message
      </Button>
    {/if}
  </div>
  {#if agent && writing}
    <MessageBox
      {api}
      agentId={agent.agentId}
      onclose={(text: string | null) => ([writing, outcome] = [false, text])}
    />
  {/if}
  {#if outcome}<p class="note" role="status">{outcome}</p>{/if}
  {#if agent?.wakeUpsPaused}
    <div class="line">
      <p class="grow paused">
        Its wake-ups are paused: it had ten in an hour without a word from you.
      </p>
      <Button onclick={() => attempt.run(() => api.resumeAgent(agent.agentId))}>Resume</Button>
    </div>
  {/if}
  {#each follows as { subscription, stream } (subscription.subscriptionId)}
    {const what = $derived(visible(`${stream.streamKey} ${subject(subscription, stream)}`.trim()))}
    {const kind = $derived(stream.streamKind.replaceAll("_", " ").replace(/^ci /, "CI "))}
    <div class="follow">
      <p>{what} <span class="note">{kind}</span></p>
      <span class={["health", stream.status]}>{HEALTH[stream.status]}</span>
      <Button
        look="plain"
        icon="close"
        aria-label="Stop following {what}, {kind}"
        onclick={() => attempt.run(() => api.unsubscribe(subscription.subscriptionId))}
      />
      {#if stream.problem}<p class="problem">{visible(stream.problem)}.</p>{/if}
    </div>
  {/each}
  {#if attempt.problem}<p class="problem" role="alert">{attempt.problem}</p>{/if}
</li>

<style>
  li {
    gap: var(--space-1);
    overflow-wrap: anywhere;
  }
  strong {
    margin-inline-end: var(--space-1);
  }
  .follow {
    display: grid;
    grid-template-columns: minmax(0, 1fr) auto auto;
    align-items: center;
    column-gap: var(--space-2);
    padding-inline-start: var(--space-3);
    border-inline-start: 2px solid var(--line);
  }
  .follow .problem {
    grid-column: 1 / -1;
  }
  .health,
  .paused {
    font-size: 12px;
  }
  .active {
    color: var(--tone-good);
  }
  .paused {
    color: var(--tone-ask);
  }
  .error {
    color: var(--tone-danger);
  }
</style>
