<!--
  The popover's last line: the latest notice with its Undo button, or else hints for the keys.
-->
<script lang="ts">
  import Button from "../controls/Button.svelte";
  import Key from "../controls/Key.svelte";
  import { findWithdrawable } from "../replies/replies.svelte";
  import { markInvisible } from "../text/text";
  import type { Inbox } from "../inbox/inbox.svelte";

  const { inbox }: { inbox: Inbox } = $props();
  const hasCards = $derived(inbox.selection.rows.length > 0 && !inbox.reader.failure);
  const agents = $derived(inbox.reader.overview?.agents ?? []);
  let focused = $state<Element | null>(null);
  const isReplying = $derived(focused instanceof HTMLTextAreaElement);
  const focusedAgent = $derived(
    agents.find(({ agentId }) => agentId === focused?.getAttribute("data-agent-row")),
  );
  const isEscapeBack = $derived(
    inbox.reader.search !== null ||
      isReplying ||
      focusedAgent?.agentId === (inbox.openedAgent?.agentId ?? ""),
  );
</script>

<svelte:document bind:activeElement={focused} />

<footer>
  <span class="notice" role="status">{markInvisible(inbox.notices.current?.text ?? "")}</span>
  {#if !inbox.notices.current}
    {#if isReplying}
      <span class="hint"><Key name="↵" /> Send</span>
      <span class="hint"><Key name="shift" /><Key name="↵" /> New line</span>
    {:else if focusedAgent}
      <span class="hint"><Key name="r" /> Reply</span>
      {#if findWithdrawable(focusedAgent)}
        <span class="hint"><Key name="e" /> Edit</span>
        <span class="hint"><Key name="x" /> Withdraw</span>
      {:else}
        <span class="hint"><Key name="w" /> Details</span>
        {#if focusedAgent.canJump}<span class="hint"><Key name="↵" /> Jump</span>{/if}
      {/if}
    {:else if hasCards || agents.length > 0}
      <span class="hint"><Key name="↑" /><Key name="↓" /> Select</span>
      {#if hasCards}<span class="hint"><Key name="w" /> Details</span>{/if}
      {#if inbox.selection.row?.isWaiting}
        <span class="hint"><Key name="z" /> Snooze</span>
      {:else}
        <span class="hint"><Key name="/" /> Search</span>
      {/if}
    {/if}
    <span class="hint last">
      <Key name="esc" />
      {isEscapeBack ? "Back" : "Close"}
    </span>
  {:else if inbox.notices.canUndo}
    <Button look="plain" shortcut="u" onclick={() => inbox.undo()}>Undo</Button>
  {/if}
</footer>

<style>
  footer {
    display: flex;
    flex: none;
    align-items: center;
    gap: var(--space-3);
    min-height: 36px;
    padding: 3px var(--space-3);
    border-top: 1px solid var(--line);
    background: var(--surface);
  }
  .notice {
    display: -webkit-box;
    flex: 1;
    overflow: hidden;
    overflow-wrap: anywhere;
    -webkit-box-orient: vertical;
    -webkit-line-clamp: 3;
    line-clamp: 3;
  }
  .notice:empty {
    position: absolute;
  }
  .hint {
    display: flex;
    align-items: center;
    gap: var(--space-1);
    color: var(--text-faint);
    font-size: var(--size-small);
  }
  .last {
    margin-inline-start: auto;
  }
</style>
