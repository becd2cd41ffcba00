<script lang="ts">
  import { SvelteSet } from "svelte/reactivity";
  import type { Reply } from "../api/client";
  import type { Choice, Question } from "../api/types";
  import Button from "../controls/Button.svelte";
  import Key from "../controls/Key.svelte";
  import { visible } from "../text/text";
  import Subject from "./Subject.svelte";

  interface Props {
    question: Question;
    /** When this changes, the card has appeared or moved. */
    place: string;
    selected: boolean;
    /** `words` is the answer as the person would say it. */
    onanswer: (reply: Reply, words: string) => Promise<void>;
  }

  const { question, place, selected, onanswer }: Props = $props();

  /** A click or a key that was meant for what was here before must not answer this. */
  const SETTLING_MS = 500;

  const isPermission = $derived(question.kind === "permission");
  const takesReason = $derived(isPermission && question.scope === "hook");
  const chosen = new SvelteSet<string>();
  const settledPlace = $derived(place);
  let ready = $state(false);
  let sending = $state(false);
  let typing = $state(false);
  let text = $state("");

  $effect(() => {
    if (!settledPlace) return;
    ready = false;
    const timer = setTimeout(() => (ready = true), SETTLING_MS);
    return () => clearTimeout(timer);
  });

  async function answer(reply: Reply, words: string): Promise<void> {
    if (!ready || sending) return;
    sending = true;
    await onanswer(reply, words);
    sending = false;
  }

  function choose({ id, label }: Choice): void {
    if (!question.multiple) void answer({ choice_id: id }, label);
    else if (!chosen.delete(id)) chosen.add(id);
  }

  function sendChosen(): void {
    const choices = question.choices.filter(({ id }) => chosen.has(id));
    void answer(
      { choice_id: choices.map(({ id }) => id).join(",") },
      choices.map(({ label }) => label).join(", "),
    );
  }

  function sendText(event: Event): void {
    event.preventDefault();
    if (takesReason) void answer({ choice_id: "deny", reason: text }, "Deny");
    else if (text.trim()) void answer({ text }, text);
  }

  function stopTyping(event: Event): void {
    event.stopPropagation();
    (event.target as HTMLElement).closest("article")?.focus();
    typing = false;
  }

  const keyOf = (index: number): string | undefined =>
    selected && index < 9 ? `${index + 1}` : undefined;
</script>

<Subject {question} />

<div class={["answers", { ready }]} aria-busy={!ready}>
  {#if !isPermission}
    {#each question.choices as choice, index (choice.id)}
      {const key = $derived(keyOf(index))}
      <button
        type="button"
        class="option"
        aria-keyshortcuts={key}
        aria-pressed={question.multiple ? chosen.has(choice.id) : undefined}
        onclick={() => choose(choice)}
      >
        <span>
          <bdi>{visible(choice.label)}</bdi>
          {#if choice.detail}<small dir="auto">{visible(choice.detail)}</small>{/if}
        </span>
        {#if key}<Key name={key} />{/if}
      </button>
    {/each}
  {/if}

  {#if typing}
    <form class="row" onsubmit={sendText}>
      <input
        bind:value={text}
        dir="auto"
        maxlength={question.text_max_length}
        aria-label={takesReason ? "Why not" : "Your answer"}
        placeholder={takesReason ? "Tell it what to do instead" : "Your answer"}
        onkeydown={(event) => event.key === "Escape" && stopTyping(event)}
        {@attach (field: HTMLElement) => field.focus()}
      />
      <Button type="submit" look="solid">{takesReason ? "Deny" : "Send"}</Button>
      <Button look="plain" icon="close" aria-label="Back to the answers" onclick={stopTyping} />
    </form>
  {:else if isPermission || question.multiple || question.accepts_text || question.kind === "text"}
    <div class="row">
      {#if isPermission}
        {#each question.choices as choice, index (choice.id)}
          <Button
            look={index === 0 ? "solid" : "outline"}
            shortcut={keyOf(index)}
            title={choice.detail}
            onclick={() => choose(choice)}
          >
            {visible(choice.label)}
          </Button>
        {/each}
      {:else if question.multiple}
        <Button
          look="solid"
          shortcut={selected ? "s" : undefined}
          disabled={chosen.size === 0}
          onclick={sendChosen}
        >
          Send
        </Button>
      {/if}
      {#if !isPermission || takesReason}
        <Button
          look={question.kind === "text" ? "solid" : "plain"}
          shortcut={selected ? "r" : undefined}
          onclick={() => (typing = true)}
        >
          {takesReason ? "Reason" : question.kind === "text" ? "Reply" : "Something else"}…
        </Button>
      {/if}
    </div>
  {/if}

  {#if isPermission && selected && !typing}
    {#each question.choices.filter(({ detail }) => detail) as { id, label, detail } (id)}
      <small>{visible(`${label}: ${detail ?? ""}`)}</small>
    {/each}
  {/if}
</div>

<style>
  .answers {
    display: flex;
    flex-direction: column;
    gap: 6px;
    margin-top: var(--space-2);
    opacity: 0.45;
  }
  .ready {
    opacity: 1;
    transition: opacity 120ms;
  }
  .row {
    /* So that a permission's four buttons and their keys fit the popover. */
    --button-padding: var(--space-2);
    display: flex;
    flex-wrap: wrap;
    gap: 6px;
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
    padding: 5px 6px 5px 10px;
    font-weight: 500;
    overflow-wrap: anywhere;
    text-align: start;
    cursor: pointer;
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
    padding: 0 10px;
  }
</style>
