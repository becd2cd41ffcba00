<!-- One notification in the list: a card if it needs the user, and otherwise a compact row. -->
<script lang="ts">
  import { untrack } from "svelte";
  import type { Notification } from "../api/types";
  import Button from "../controls/Button.svelte";
  import Icon from "../controls/Icon.svelte";
  import { getRenderer } from "../markdown/library.svelte";
  import DraftLine from "../replies/DraftLine.svelte";
  import SilenceMark from "../silence/SilenceMark.svelte";
  import { clock } from "../text/clock.svelte";
  import { getOwn } from "../text/get-own";
  import { formatAge, projectLabel, markInvisible, formatTime } from "../text/text";
  import Answers from "./Answers.svelte";
  import CardReply from "./CardReply.svelte";
  import Cautions from "./Cautions.svelte";
  import Hint from "./Hint.svelte";
  import type { Inbox } from "./inbox.svelte";
  import { typeAppearance } from "./appearance";
  import { isSilencedWait, type Row } from "./rows";
  import Decisions from "./Decisions.svelte";
  import Turn from "./Turn.svelte";

  const { inbox, row }: { inbox: Inbox; row: Row } = $props();

  const { notification, question, isWaiting } = $derived(row);
  const look = $derived(
    typeAppearance(
      notification.type,
      getOwn(inbox.reader.overview?.styles ?? {}, notification.type),
    ),
  );
  const selected = $derived(row.key === inbox.selection.key);
  const isSilenced = $derived(isSilencedWait(row));
  /** Whether the card is snoozed or muted, and keeps its answers back until it is selected. */
  const isFolded = $derived(isSilenced && !selected);
  // Tab reaches only one card: the selected one, or else the first.
  const isTabStop = $derived(row === (inbox.selection.row ?? inbox.selection.rows[0]));
  const title = $derived(markInvisible(notification.title));
  const message = $derived.by(() => {
    if (notification.message === notification.title) return "";
    const renderer = notification.turn ? getRenderer() : null;
    return renderer?.stripMarkdown(notification.message) ?? markInvisible(notification.message);
  });
  const shownTurn = $derived(selected ? notification.turn : undefined);
  const replyTarget = $derived(selected ? inbox.cardReplies.findTarget(row) : null);
  const hiddenDraft = $derived(
    notification.turn && !selected ? inbox.replies.drafts.textFor(notification.agentId ?? "") : "",
  );
  // The message of a hook's permission request is the command to approve, so it is set as code.
  const isCommand = $derived(
    notification.scope === "hook" && notification.type === "permission_required",
  );
  /** The cautions to show here. A question shows its own, beside its answers. */
  const cautions = $derived(
    isWaiting && !question && !isFolded
      ? ((notification as Partial<Notification>).cautions ?? [])
      : [],
  );
  const { agentName, task } = $derived(notification);
  const project = $derived(projectLabel(notification));
  // Every finished turn has the same title, so its heading is the agent's name and task instead.
  const isNamedTurn = $derived(Boolean(notification.turn && agentName && task));
  // An unselected update has no line to spare, so its task and message leave no room for its origin.
  const isOriginLeftOut = $derived(Boolean(task) && message !== "" && !isWaiting && !selected);
  /** Whether the message comes below the origin and takes the card's whole width. */
  const hasBody = $derived(Boolean(question ?? shownTurn) && !isFolded);
  const since = $derived(isWaiting ? notification.createdAt : notification.updatedAt);
  const isUrgent = $derived(
    notification.priority === "critical" || notification.priority === "high",
  );

  const key = $derived(row.key);

  // The answers of a card that unfolds appear under the pointer.
  $effect.pre(() => {
    if (isSilenced && selected) untrack(() => inbox.selection.holdAnswersBriefly([row]));
  });

  /** Lets the keyboard's actions find this card, to check that it is in view. */
  function register(card: HTMLElement): () => void {
    // `key` may have changed by the time that the cleanup runs.
    const ownKey = key;
    inbox.cardElements.set(ownKey, card);
    return () => {
      // A row that moves to the other section has a new card by now.
      if (inbox.cardElements.get(ownKey) === card) inbox.cardElements.delete(ownKey);
    };
  }

  // Selecting a card changes its layout. A button therefore selects only once it has been
  // clicked, or it would move away between the press and the release.
  function onmousedown(event: MouseEvent): void {
    if (event.target instanceof Element && event.target.closest("button")) event.preventDefault();
  }

  function onclickcapture({ currentTarget }: { currentTarget: HTMLElement }): void {
    inbox.select(row);
    if (!currentTarget.contains(document.activeElement))
      currentTarget.focus({ preventScroll: true });
  }
</script>

{#snippet origin()}
  {#if agentName && !task}<bdi class="place">{markInvisible(agentName)}</bdi> ·{/if}
  {#if project && !agentName?.startsWith(project)}
    <bdi class="place">{markInvisible(project)}</bdi> ·
  {/if}
  {#if notification.branch}<bdi>{markInvisible(notification.branch)}</bdi> ·{/if}
  <bdi>{markInvisible(notification.agent)}</bdi>
  {#if notification.host}· <bdi class="place">{markInvisible(notification.host)}</bdi>{/if}
{/snippet}

<!-- svelte-ignore a11y_no_noninteractive_tabindex, a11y_no_noninteractive_element_interactions -->
<article
  class={[isWaiting && !isFolded ? "card" : "row", { selected }]}
  style:--tone={look.color}
  tabindex={isTabStop ? 0 : -1}
  aria-current={selected}
  aria-label="{look.label}: {title}"
  onfocusin={() => inbox.select(row)}
  {onmousedown}
  {onclickcapture}
  {@attach register}
>
  <span class="mark" title={look.label}>
    <Icon name={look.icon} />{#if isNamedTurn}<span class="for-screen-readers">{title}</span>{/if}
  </span>
  {#if isNamedTurn}
    <h3 class="named" title={markInvisible(task ?? "")}>
      <bdi class="name">{markInvisible(agentName ?? "")}</bdi>
      <bdi>{markInvisible(task ?? "")}</bdi>
    </h3>
  {:else}
    <h3 dir="auto">{title}</h3>
  {/if}
  <time datetime={since} title={formatTime(since, clock.now)}>{formatAge(since, clock.now)}</time>
  {#if task && !isNamedTurn}
    <span class="task ellipsis" title={markInvisible(task)}>
      {#if agentName}<bdi class="name">{markInvisible(agentName)}</bdi> ·{/if}
      <bdi>{markInvisible(task)}</bdi>
    </span>
  {/if}
  {#if message && !hasBody && !isOriginLeftOut}<p dir="auto" class={{ code: isCommand }}>
      {message}
    </p>{/if}
  {#if cautions.length > 0}<div class="cautions"><Cautions {cautions} /></div>{/if}
  {#if !question && !isFolded}<Hint {row} />{/if}
  <div class={["foot", hasBody && "above-body", shownTurn && !question && "above-turn"]}>
    <span class="origin ellipsis" title={notification.cwd}>
      <SilenceMark {notification} />
      {#if isWaiting && (notification.scope === "api" || isNamedTurn) && !question}<strong
          class="kind"
        >
          {look.label}
        </strong> ·{/if}
      {#if isUrgent && !question}<strong class="priority">{notification.priority}</strong> ·{/if}
      {#if hiddenDraft}<DraftLine text={hiddenDraft} />{:else if isOriginLeftOut}<bdi>
          {message}
        </bdi>{:else}{@render origin()}{/if}
    </span>
    <span class="action">
      {#if isWaiting && !row.isGone}
        <Button
          look="plain"
          icon={notification.snoozedUntil ? "bell" : "snooze"}
          aria-label={notification.snoozedUntil ? "End the snooze" : "Snooze for 10 minutes"}
          shortcut={selected ? "z" : undefined}
          tabindex={selected ? 0 : -1}
          onclick={() => inbox.toggleSnooze(row)}
        />
      {/if}
      {#if notification.canJump}
        <Button
          look="plain"
          shortcut={selected ? "Enter" : undefined}
          tabindex={selected ? 0 : -1}
          onclick={() => inbox.jump({ id: notification.id })}
        >
          Jump
        </Button>
      {/if}
      {#if !question}
        <Button
          shortcut={selected ? "d" : undefined}
          tabindex={selected ? 0 : -1}
          ready={inbox.isReady(row)}
          onclick={() => inbox.markDone(row)}
        >
          Done
        </Button>
      {/if}
    </span>
  </div>
  {#if question && !isFolded}
    <div class="question"><Answers {inbox} {row} {question} /><Hint {row} /></div>
  {/if}
  {#if shownTurn}<Turn api={inbox.api} {notification} turn={shownTurn} />{/if}
  {#if replyTarget}<CardReply {inbox} {row} target={replyTarget} />{/if}
  {#if row.isOutOfReach}
    <span class="reach"><Icon name="unplugged" size={12} /> Its machine is out of reach</span>
  {/if}
  {#if inbox.explainedKey === row.key}
    <div class="details"><Decisions explanation={inbox.api.explain(row.notification.id)} /></div>
  {/if}
</article>

<style>
  article {
    display: grid;
    flex: none;
    grid-template-columns: 16px minmax(0, 1fr) auto;
    column-gap: var(--space-2);
    padding: 10px var(--space-3);
    border: 1px solid transparent;
    border-radius: var(--radius);
    outline: 0;
  }
  .card,
  .selected {
    border-color: var(--line);
    background: var(--surface);
    box-shadow: var(--shadow);
  }
  .selected {
    border-color: var(--focus);
    box-shadow: 0 0 0 1px var(--focus);
  }
  .row {
    padding-block: var(--space-2);
  }
  .row:hover:not(.selected) {
    background: var(--hover);
  }
  .mark {
    position: relative;
    display: flex;
    margin-top: 2px;
    color: var(--tone);
  }
  h3,
  p {
    display: -webkit-box;
    overflow: hidden;
    overflow-wrap: anywhere;
    -webkit-box-orient: vertical;
    -webkit-line-clamp: var(--lines);
    line-clamp: var(--lines);
    -webkit-user-select: text;
    user-select: text;
  }
  h3 {
    --lines: 2;
    font-size: var(--size-title);
    font-weight: 600;
  }
  p {
    --lines: 4;
    grid-column: 2 / -1;
    margin-top: 2px;
    color: var(--text-soft);
    white-space: pre-wrap;
    /* Each line takes its own direction. */
    unicode-bidi: plaintext;
  }
  .row h3 {
    font-size: var(--size-body);
    font-weight: 500;
  }
  .row :is(h3, p) {
    --lines: 1;
  }
  .selected:is(.card, .row) :is(h3, p) {
    --lines: none;
  }
  :is(.card, .row) .named {
    --lines: 1;
    color: var(--text-soft);
    font-size: var(--size-body);
    font-weight: 400;
  }
  .selected:is(.card, .row) h3.named {
    --lines: 2;
  }
  .named .name {
    margin-inline-end: var(--space-1);
  }
  time,
  .origin {
    color: var(--text-faint);
    font-size: 12px;
  }
  time {
    margin-top: 1px;
    font-variant-numeric: tabular-nums;
  }
  .foot {
    display: flex;
    grid-column: 2 / -1;
    align-items: center;
    justify-content: space-between;
    gap: var(--space-2);
    margin-top: 6px;
  }
  .cautions {
    grid-column: 2 / -1;
    margin: 6px 0 2px;
  }
  .reach {
    display: flex;
    grid-column: 2 / -1;
    align-items: center;
    gap: 6px;
    margin-top: var(--space-1);
    color: var(--tone-ask);
    font-size: 12px;
  }
  .question + .reach {
    grid-column: 1 / -1;
    margin-top: var(--space-2);
  }
  .code {
    font: 12px / 1.5 var(--font-mono);
  }
  .question {
    grid-column: 1 / -1;
    margin-top: var(--space-2);
  }
  :is(.card, .row) .above-body {
    margin-top: 0;
  }
  .card .above-body .action {
    margin: var(--jump-margin, -3px -6px -7px 0);
  }
  :is(.card, .row) .above-turn .action {
    --button-height: var(--row-button-height, 23px);
    --button-padding: var(--space-2);
    margin: 2px 0 -2px;
  }
  .details {
    grid-column: 1 / -1;
    margin-top: var(--space-2);
    padding-top: var(--space-2);
    border-top: 1px solid var(--line);
  }
  .kind {
    color: var(--tone);
    font-weight: 500;
  }
  .priority {
    color: var(--tone-danger);
    font-weight: 500;
    text-transform: capitalize;
  }
  .task {
    grid-column: 2 / -1;
    color: var(--text-soft);
    font-size: 12px;
  }
  .name {
    color: var(--text);
    font-weight: 600;
  }
  .place {
    color: var(--text-soft);
    font-weight: 500;
  }
  .action {
    display: flex;
    gap: var(--space-1);
  }
  .row .foot {
    margin-top: 2px;
  }
  /* Low enough to cover no text, though the row does not grow for them. */
  .row .action {
    --button-height: var(--row-button-height, 23px);
    margin-block: -1px -5px;
  }
  .row:not(.selected, :hover) .action {
    width: 0;
    overflow: hidden;
    visibility: hidden;
  }
</style>
