<script lang="ts">
  import type { Reply } from "../api/client";
  import type { Notification } from "../api/types";
  import Button from "../controls/Button.svelte";
  import Command from "../controls/Command.svelte";
  import Icon from "../controls/Icon.svelte";
  import Placeholder from "../controls/Placeholder.svelte";
  import Skeleton from "../controls/Skeleton.svelte";
  import AgentRows from "./AgentRows.svelte";
  import Answers from "./Answers.svelte";
  import Card from "./Card.svelte";
  import type { Inbox } from "./inbox.svelte";
  import { lookOf } from "./looks";
  import Why from "./Why.svelte";

  const { inbox }: { inbox: Inbox } = $props();

  const FIRST_COMMAND =
    'agentnotify send --type input_required --title "Need a decision" --message "A or B?"';
</script>

{#snippet cards(notifications: Notification[], total: number, waiting: boolean)}
  {#each notifications as notification (notification.id)}
    {const question = $derived(inbox.questionOf(notification))}
    {#snippet answers()}
      {#if question}
        {#key question.id}
          <Answers
            {question}
            place={inbox.placeOf(notification)}
            selected={notification.id === inbox.selectedId}
            onanswer={(reply: Reply, words: string) => inbox.answer(question, reply, words)}
          />
        {/key}
      {/if}
    {/snippet}
    {#snippet why()}<Why explanation={inbox.explanationOf(notification)} />{/snippet}
    <Card
      details={inbox.explainedId === notification.id ? why : undefined}
      question={question && answers}
      {notification}
      {waiting}
      look={lookOf(notification.type, inbox.overview?.styles[notification.type])}
      selected={notification.id === inbox.selectedId}
      onselect={() => inbox.select(notification.id)}
      onjump={() => inbox.jump({ id: notification.id })}
      ondone={() => inbox.done(notification)}
    />
  {/each}
  {#if total > notifications.length}
    <p class="aside">{total - notifications.length} more. Search to find them.</p>
  {/if}
{/snippet}

{#if inbox.failure?.code === "unauthorized"}
  <Placeholder
    icon="shield"
    title="Open this from the tray"
    text="Click the AgentNotify icon, or run:"
  >
    <Command text="agentnotify open" />
  </Placeholder>
{:else if inbox.failure?.code === "unreachable"}
  <Placeholder
    icon="blocked"
    title="Reconnecting…"
    text="AgentNotify is not answering. What agents send meanwhile is queued."
  />
{:else if inbox.failure}
  <Placeholder icon="warning" title="The list could not be read" text={inbox.failure.message}>
    <Button onclick={inbox.refresh}>Try again</Button>
  </Placeholder>
{:else if !inbox.overview}
  <Skeleton />
{:else if inbox.items.length > 0 || inbox.overview.agents.length > 0}
  {const { waiting, recent, agents, summary } = $derived(inbox.overview)}
  {const waits = $derived(inbox.search ? waiting.length : summary.waiting)}
  {const updates = $derived(inbox.search ? recent.length : summary.active - summary.waiting)}
  {#if waiting.length > 0}
    <h2>Needs you <span class="count">{waits}</span></h2>
    {@render cards(waiting, waits, true)}
  {:else if !inbox.search}
    <p class="calm"><Icon name="check" /> Nobody is waiting</p>
  {/if}
  {#if recent.length > 0}
    <div class="heading">
      <h2>Updates</h2>
      <Button look="plain" aria-label="Clear these updates" onclick={() => inbox.clearUpdates()}>
        Clear
      </Button>
    </div>
    <div>{@render cards(recent, updates, false)}</div>
  {/if}
  {#if agents.length > 0}
    <h2>Agents</h2>
    <AgentRows
      api={inbox.api}
      onsent={(text: string) => inbox.tell({ text, undo: [] })}
      {agents}
      onjump={(agentId: string) => inbox.jump({ agentId })}
    />
  {/if}
{:else if inbox.search}
  <Placeholder icon="search" title="No match" text="Nothing that is open has all of these words." />
{:else if inbox.overview.firstRun}
  <Placeholder
    icon="question"
    title="Connect your coding agents"
    text="Whichever needs you then shows up here."
  >
    <Command text="agentnotify install --all" />
    <p class="aside">Or send a notification yourself:</p>
    <Command text={FIRST_COMMAND} />
  </Placeholder>
{:else}
  <Placeholder
    icon="check"
    title="Nobody is waiting"
    text="You will get a toast when an agent needs you."
  />
{/if}

<style>
  h2 {
    display: flex;
    align-items: center;
    gap: 6px;
    margin-top: var(--space-3);
    padding-inline-start: var(--space-1);
    color: var(--text-soft);
    font-size: 12px;
    font-weight: 600;
  }
  .heading {
    display: flex;
    align-items: center;
    justify-content: space-between;
    margin: var(--space-1) 0 calc(-1 * var(--space-2));
    font-size: 12px;
  }
  .heading h2 {
    margin: 0;
  }
  .calm {
    display: flex;
    align-items: center;
    gap: var(--space-2);
    margin-top: var(--space-4);
    padding-inline-start: var(--space-1);
    color: var(--tone-good);
    font-weight: 500;
  }
  .aside {
    padding: var(--space-2);
    color: var(--text-faint);
    text-align: center;
  }
</style>
