<!--
  The question on a card, with the buttons and the text field that answer it. A card is a
  notification as the list shows it.
-->
<script lang="ts">
  import type { Choice, Question } from "../api/types";
  import Button from "../controls/Button.svelte";
  import { hold } from "../controls/click-guard";
  import Key from "../controls/Key.svelte";
  import Notice from "../controls/Notice.svelte";
  import { pluralize, markInvisible, revealHiddenInCode } from "../text/text";
  import Cautions from "./Cautions.svelte";
  import { CHOICE_KEYS, chooseOnceSeen, isRefusal } from "./choosing";
  import { takesReason, takesText } from "./draft.svelte";
  import IdenticalRequests from "./IdenticalRequests.svelte";
  import type { Inbox } from "./inbox.svelte";
  import { SeenLines } from "./seen-lines.svelte";
  import type { Row } from "./rows";
  import Subject from "./Subject.svelte";

  const { inbox, row, question }: { inbox: Inbox; row: Row; question: Question } = $props();

  const isPermission = $derived(question.kind === "permission");
  const isReason = $derived(takesReason(question));
  const isSelected = $derived(row.key === inbox.selection.key && !row.isGone);
  const ready = $derived(inbox.isReady(row));
  const draft = $derived(inbox.drafts.get(row));
  const sentAnswer = $derived(inbox.answerBeingSent(row));
  /**
   * The choices that grant more than this one request, such as Always, and whose `detail` says
   * what.
   */
  const broadChoices = $derived(
    isPermission ? question.choices.filter(({ detail, suggested }) => detail && !suggested) : [],
  );
  const isPlan = $derived(question.detail?.format === "prose");
  // The field is left out when there are none.
  const cautions = $derived((question as Partial<Question>).cautions ?? []);
  const identicalRows = $derived(inbox.identical.listFor(row));
  /** What a button adds to its label when it also answers identical requests. */
  const countSuffix = $derived.by(() => {
    const count = 1 + inbox.identical.tickedFor(row).length;
    return count > 1 ? ` ×${count}` : "";
  });
  /** The words around the text field: the button that opens it, its name, its hint and its button. */
  const field = $derived.by(() => {
    if (isPlan) {
      const hint = "What should change?";
      return { open: "Send back with comments", name: "Your comments", hint, send: "Send back" };
    }
    if (isReason)
      return { open: "Reason", name: "Why not", hint: "Tell it what to do instead", send: "Deny" };
    const open = question.kind === "text" ? "Reply" : "Something else";
    return { open, name: "Your answer", hint: "Your answer", send: "Send" };
  });
  const seenLines = new SeenLines();

  /** Returns what a choice's button adds to its label while part of a long text is unseen. */
  function unseenWarning(choice: Choice): string {
    if (!isPermission || isRefusal(question, choice)) return "";
    return seenLines.isLong && seenLines.unseenCount > 0
      ? `, ${pluralize(seenLines.unseenCount, "line")} unseen`
      : "";
  }

  /**
   * Answers with a choice. A pointer's click on a button that warns of unseen lines answers at
   * once, because the user has seen the warning. Enter and Space page through the text first, as
   * the shortcuts do.
   */
  async function choose(event: MouseEvent, choice: Choice): Promise<void> {
    const card = (event.currentTarget as Element).closest("article");
    // `detail` is 0 for a click that a key caused.
    const isByPointer = event.detail > 0;
    if (isByPointer && unseenWarning(choice)) await inbox.choose(row, choice);
    else if (card) await chooseOnceSeen(inbox, row, choice, card);
  }

  function send(event: Event): void {
    event.preventDefault();
    void inbox.sendDraft(row);
  }

  function onkeydown(event: KeyboardEvent): void {
    if (event.key !== "Escape" || event.isComposing) return;
    event.stopPropagation();
    inbox.closeField(row);
  }

  /** Returns the key of the choice at `index`. Only the selected card has shortcuts. */
  const shortcutFor = (index: number): string | undefined =>
    isSelected ? CHOICE_KEYS[index] : undefined;
</script>

<div data-subject class={{ paging: seenLines.isPaging }} {@attach seenLines.watch}>
  <Subject {question} />
</div>

<div class="answers" aria-busy={!ready && !row.isGone}>
  {#if question.justification}
    <p class="justification">Its reason: <bdi>{markInvisible(question.justification)}</bdi></p>
  {/if}
  {#if cautions.length > 0}<Cautions {cautions} />{/if}
  {#if !isPermission}
    {#each question.choices as choice, index (choice.id)}
      {const key = $derived(shortcutFor(index))}
      <button
        type="button"
        class="option"
        aria-keyshortcuts={key}
        aria-pressed={question.multiple ? (draft?.chosen.has(choice.id) ?? false) : undefined}
        onclick={(event) => choose(event, choice)}
        {@attach !ready && hold}
      >
        <span>
          <bdi>{markInvisible(choice.label)}</bdi>
          {#if choice.detail}<small dir="auto">{markInvisible(choice.detail)}</small>{/if}
        </span>
        {#if key}<Key name={key} />{/if}
      </button>
    {/each}
  {/if}

  {#if draft?.isOpen}
    <form class="row" onsubmit={send}>
      <input
        bind:value={draft.text}
        dir="auto"
        maxlength={question.text_max_length}
        aria-label={field.name}
        placeholder={field.hint}
        {onkeydown}
      />
      {#if row.isGone}
        <Button onclick={() => inbox.discard(row)}>Discard</Button>
      {:else}
        <Button type="submit" look="solid" ready={inbox.isOpen(row)}>
          {field.send}{countSuffix}
        </Button>
        <Button
          look="plain"
          icon="close"
          aria-label="Back to the answers"
          onclick={() => inbox.closeField(row)}
        />
      {/if}
    </form>
  {:else if isPermission || question.multiple || takesText(question)}
    {#if broadChoices.length > 0}
      <div data-scopes>
        {#each broadChoices as { id, label, detail } (id)}
          <small>{markInvisible(`${label}: ${detail ?? ""}`)}</small>
        {/each}
      </div>
    {/if}
    <div class={["row", question.choices.some(unseenWarning) && "warns"]}>
      {#if isPermission}
        {#each question.choices as choice, index (choice.id)}
          {#if !choice.suggested}<Button
              look={index === 0 && cautions.length === 0 ? "solid" : "outline"}
              shortcut={shortcutFor(index)}
              {ready}
              onclick={(event: MouseEvent) => choose(event, choice)}
            >
              {markInvisible(choice.label)}{countSuffix}{unseenWarning(choice)}
            </Button>{/if}
        {/each}
      {:else if question.multiple}
        <Button
          look="solid"
          shortcut={isSelected ? "s" : undefined}
          disabled={!draft?.chosen.size}
          {ready}
          onclick={send}
        >
          Send
        </Button>
      {/if}
      {#if takesText(question)}
        <Button
          look={question.kind === "text" ? "solid" : "plain"}
          shortcut={isSelected ? "r" : undefined}
          onclick={() => inbox.openField(row)}
        >
          {field.open}…
        </Button>
      {/if}
    </div>
    {#each question.choices as choice, index (choice.id)}
      {const key = $derived(shortcutFor(index))}
      {#if choice.suggested && key}
        <button
          type="button"
          class="option rule"
          data-choice={choice.id}
          aria-keyshortcuts={key}
          onclick={(event) => choose(event, choice)}
          {@attach !ready && hold}
        >
          <span>
            <span class="rule-text">{revealHiddenInCode(choice.label)}</span>{countSuffix}
            <small>{markInvisible(choice.detail ?? "")}{unseenWarning(choice)}</small>
          </span>
          <Key name={key} />
        </button>
      {/if}
    {/each}
  {/if}

  {#if identicalRows.length > 0}<IdenticalRequests {inbox} {row} others={identicalRows} />{/if}

  {#if row.isGone}
    <div role="alert">
      <Notice
        tone="warning"
        text="This was answered elsewhere or withdrawn. Your text was not sent."
      />
    </div>
  {:else if sentAnswer !== undefined}
    <small class="ellipsis" aria-live="polite">Sending “{markInvisible(sentAnswer)}”…</small>
  {/if}
</div>

<style>
  .paging {
    --box-height: max(216px, 100vh - 360px);
  }
  [data-scopes] {
    overflow-wrap: anywhere;
  }
  .answers {
    display: flex;
    flex-direction: column;
    gap: var(--answer-gap, 6px);
    margin-top: var(--space-2);
  }
  .row {
    /* So that a permission's four buttons and their keys fit the popover. */
    --button-padding: var(--space-2);
    display: flex;
    flex-wrap: wrap;
    gap: var(--answer-gap, 6px);
  }
  @media (max-width: 480px) {
    .warns > :global(button) {
      flex-grow: 1;
    }
  }
  .option,
  input {
    border: 1px solid var(--line-strong);
    border-radius: var(--radius-small);
    background: var(--surface);
  }
  .option {
    display: flex;
    align-items: center;
    justify-content: space-between;
    gap: var(--space-2);
    min-height: var(--button-height, 0);
    padding: 5px 6px 5px 10px;
    font-weight: 500;
    overflow-wrap: anywhere;
    text-align: start;
    cursor: pointer;
  }
  .justification {
    color: var(--text-faint);
    font-size: 12px;
    overflow-wrap: anywhere;
  }
  .justification bdi {
    color: var(--text-soft);
  }
  .rule {
    padding-block: 3px;
    border-color: var(--line);
    font-size: 12px;
  }
  .rule-text {
    white-space: pre-wrap;
  }
  .option:hover {
    background: var(--hover);
  }
  .option[aria-pressed="true"] {
    border-color: var(--focus);
    background: color-mix(in srgb, var(--focus) 14%, var(--surface));
  }
  .option[aria-pressed] bdi::before {
    content: "☐ " / "";
  }
  .option[aria-pressed="true"] bdi::before {
    content: "☑ " / "";
  }
  small {
    display: block;
    color: var(--text-faint);
    font-size: var(--size-small);
    font-weight: 400;
  }
  input {
    flex: 1;
    min-width: 0;
    min-height: var(--button-height, 0);
    padding: 0 10px;
  }
</style>
