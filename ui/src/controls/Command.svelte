<!-- A command to paste into a terminal, with a button that copies it. -->
<script lang="ts">
  import Button from "./Button.svelte";

  const { text }: { text: string } = $props();
  const COPIED_MARK_LIFETIME_MS = 1500;
  // Lines break only before a flag, so that a flag stays with its value.
  const parts = $derived(text.split(/ (?=--)/));
  let copied = $state(false);

  async function copy(): Promise<void> {
    await navigator.clipboard.writeText(text);
    copied = true;
    setTimeout(() => (copied = false), COPIED_MARK_LIFETIME_MS);
  }
</script>

<div class="command">
  <code>
    {#each parts as part, index (index)}{index > 0 ? " " : ""}<span>{part}</span>{/each}
  </code>
  <Button
    look="plain"
    icon={copied ? "check" : "copy"}
    aria-label={copied ? "Copied" : "Copy the command"}
    onclick={copy}
  />
</div>

<style>
  .command {
    display: flex;
    align-items: flex-start;
    justify-content: space-between;
    gap: var(--space-2);
    width: 100%;
    padding: var(--space-2) var(--space-2) var(--space-2) var(--space-3);
    border: 1px solid var(--line);
    border-radius: var(--radius);
    background: var(--surface);
    text-align: start;
  }
  code {
    padding: var(--space-1) 0;
    font: 12px / 1.6 var(--font-mono);
    -webkit-user-select: all;
    user-select: all;
  }
  span {
    white-space: nowrap;
  }
</style>
