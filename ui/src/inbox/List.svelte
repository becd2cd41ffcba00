<!--
  The list of waits (notifications that need the user), then updates (those that do not), then
  agents. When there is nothing to list, it says why.
-->
<script lang="ts">
  import AgentRows from "../agents/AgentRows.svelte";
  import { needsUser } from "../agents/groups";
  import { MAX_LIMIT } from "../api/client";
  import type { AgentRow } from "../api/types";
  import Button from "../controls/Button.svelte";
  import Command from "../controls/Command.svelte";
  import Icon from "../controls/Icon.svelte";
  import Placeholder from "../controls/Placeholder.svelte";
  import Skeleton from "../controls/Skeleton.svelte";
  import EndedDrafts from "../replies/EndedDrafts.svelte";
  import MuteList from "../silence/MuteList.svelte";
  import { clock } from "../text/clock.svelte";
  import { pluralize } from "../text/text";
  import Card from "./Card.svelte";
  import Caveat from "./Caveat.svelte";
  import type { Inbox } from "./inbox.svelte";
  import { isSilencedWait } from "./rows";
  import { findUncertainty } from "./uncertainty";

  const { inbox }: { inbox: Inbox } = $props();

  const FIRST_COMMAND =
    'agentnotify send --type input_required --title "Need a decision" --message "A or B?"';

  const waits = $derived(
    inbox.selection.rows.filter((row) => row.isWaiting && !isSilencedWait(row)),
  );
  const silenced = $derived(inbox.selection.rows.filter(isSilencedWait));
  const mutes = $derived(inbox.reader.search ? [] : (inbox.reader.overview?.summary.mutes ?? []));
  const updates = $derived(inbox.selection.rows.filter((row) => !row.isWaiting));
  const hasAgents = $derived(
    Boolean(inbox.reader.overview?.agents.length) || inbox.openedAgent !== null,
  );
  const isEmpty = $derived(inbox.selection.rows.length === 0 && !hasAgents && mutes.length === 0);
  const uncertainty = $derived(
    inbox.reader.overview && findUncertainty(inbox.reader.overview.summary, clock.now),
  );
  /** The drafts that neither an agent's row nor a reply box shows. */
  const endedDrafts = $derived.by(() => {
    const { overview, search } = inbox.reader;
    if (!overview || search) return [];
    const { row } = inbox.selection;
    const shown = [...overview.agents, inbox.openedAgent].map((agent) => agent?.agentId);
    if (row) shown.push(inbox.cardReplies.findTarget(row)?.agentId);
    return inbox.replies.drafts.all.filter(({ agentId }) => !shown.includes(agentId));
  });

  /**
   * Deselects when the keyboard moves to the agents. A press of the pointer does not, because the
   * selected card would shrink, and move the button away before its release.
   */
  function deselectForKeyboard({ target }: FocusEvent): void {
    if (target instanceof Element && target.matches(":focus-visible")) inbox.deselect();
  }

  /**
   * Returns whether a section may be cut short. `total` ignores the search, so this can be true
   * when no more match.
   */
  function mayHaveMore(listed: number, total: number): boolean {
    return listed >= inbox.reader.limit && total > listed;
  }
</script>

{#snippet more(listed: number, total: number)}
  {#if mayHaveMore(listed, total)}
    <p class="aside more">
      {inbox.reader.search ? `The first ${listed} matches.` : `${listed} of ${total}.`}
      {#if inbox.reader.limit < MAX_LIMIT}
        <Button onclick={() => inbox.showMore()}>Show more</Button>
      {:else}
        A search finds the rest, and History lists them all.
      {/if}
    </p>
  {/if}
{/snippet}

{#snippet retry()}
  {#if uncertainty?.canRetry}<Button onclick={() => inbox.retryLinks()}>Try now</Button>{/if}
{/snippet}

<EndedDrafts replies={inbox.replies} drafts={endedDrafts} />
{#if inbox.reader.failure?.code === "unauthorized"}
  <Placeholder
    icon="shield"
    title="Open this from the tray"
    text="Click the AgentNotify icon, or run:"
  >
    <Command text="agentnotify open" />
  </Placeholder>
{:else if inbox.reader.failure?.code === "unreachable" && isEmpty}
  <Placeholder
    icon="unplugged"
    title="Reconnecting…"
    text="AgentNotify is not answering, so agents may be waiting. What they send meanwhile is queued."
    isCaution
  />
{:else if inbox.reader.failure && isEmpty}
  <Placeholder
    icon="warning"
    title="The list could not be read"
    text={inbox.reader.failure.message}
  >
    <Button onclick={inbox.refresh}>Try again</Button>
  </Placeholder>
{:else if !inbox.reader.overview}
  <Skeleton />
{:else if !isEmpty}
  {const { waiting, recent, agents, summary } = $derived(inbox.reader.overview)}
  {const silencedCount = $derived(summary.snoozed + summary.muted)}
  {const waitingCards = $derived(summary.waiting - summary.withoutCard)}
  {const waitingAgents = $derived(agents.filter(({ state }) => state === "waiting").length)}
  {#if inbox.reader.failure}
    <div class="stale">
      <Caveat
        title="Reconnecting… This list may be out of date."
        text={inbox.reader.failure.message}
      />
    </div>
  {:else if uncertainty}
    <div class="reach">
      <Caveat title={uncertainty.title} text={uncertainty.text}>
        {@render retry()}
      </Caveat>
    </div>
  {/if}
  {#if waits.length > 0}
    {const plus = $derived(mayHaveMore(waiting.length, waitingCards) ? "+" : "")}
    <h2>
      Needs you
      <span class="count">
        {inbox.reader.search ? `${waits.length}${plus}` : waitingCards}
      </span>
    </h2>
    {#each waits as row (row.key)}<Card {inbox} {row} />{/each}
    {@render more(waiting.length, waitingCards)}
  {:else if (silencedCount === 0 || summary.withoutCard > 0) && waitingAgents > 0 && !inbox.reader.failure}
    <p class="calm waiting">
      <Icon name="terminal" />
      {pluralize(waitingAgents, "agent")}
      {waitingAgents === 1 ? "is waiting in its terminal" : "are waiting in their terminals"}
    </p>
  {:else if silencedCount === 0 && !inbox.reader.search && !inbox.reader.failure && !uncertainty && !agents.some(needsUser)}
    <p class="calm"><Icon name="check" /> Nobody is waiting</p>
  {/if}
  {#if silenced.length > 0 || mutes.length > 0}
    <h2>
      Snoozed and muted
      {#if silenced.length > 0}<span class="count quiet">
          {inbox.reader.search ? silenced.length : silencedCount}
        </span>{/if}
    </h2>
    <div>
      {#each silenced as row (row.key)}<Card {inbox} {row} />{/each}
      {#if waitingCards < inbox.reader.limit}{@render more(
          waiting.length,
          waitingCards + silencedCount,
        )}{/if}
      <MuteList
        api={inbox.api}
        {mutes}
        onnotice={(text: string) => inbox.notices.showMessage(text)}
      />
    </div>
  {/if}
  {#if updates.length > 0}
    <div class="heading">
      <h2>Updates</h2>
      <Button look="plain" aria-label="Clear these updates" onclick={() => inbox.clearUpdates()}>
        Clear
      </Button>
    </div>
    <div>
      {#each updates as row (row.key)}<Card {inbox} {row} />{/each}
      {@render more(recent.length, summary.active - waitingCards - silencedCount)}
    </div>
  {/if}
  {#if hasAgents}
    <h2>Agents</h2>
    <AgentRows
      api={inbox.api}
      {agents}
      isStale={inbox.reader.failure !== null}
      replies={inbox.replies}
      bind:opened={() => inbox.openedAgent, (agent: AgentRow | null) => inbox.openAgent(agent)}
      onfocusin={deselectForKeyboard}
      onjump={(agentId: string) => inbox.jump({ agentId })}
      onnotice={(text: string) => inbox.notices.showMessage(text)}
    />
  {/if}
{:else if inbox.reader.search}
  <Placeholder icon="search" title="No match" text="Nothing that is open has all of these words." />
{:else if uncertainty}
  <Placeholder icon="unplugged" title={uncertainty.title} text={uncertainty.text} isCaution>
    {@render retry()}
  </Placeholder>
{:else if inbox.reader.overview.firstRun}
  <Placeholder
    icon="question"
    title="Connect your coding agents"
    text="An agent then shows up here whenever it needs you."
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
  .quiet {
    background: var(--hover);
    color: var(--text-soft);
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
  .waiting {
    color: var(--tone-ask);
  }
  .stale {
    position: sticky;
    top: 0;
    z-index: 1;
    background: var(--canvas);
  }
  .stale,
  .reach {
    padding-top: var(--space-3);
  }
  .more {
    display: flex;
    align-items: center;
    justify-content: center;
    gap: var(--space-2);
  }
  .aside {
    padding: var(--space-2);
    color: var(--text-faint);
    text-align: center;
  }
</style>
