<!--
  A button for each kind of channel, grouped by whether it takes answers and whether it is billed.
-->
<script lang="ts">
  import type { ChannelKind } from "../../api/types";

  const { kinds, onpick }: { kinds: ChannelKind[]; onpick: (kind: ChannelKind) => void } = $props();

  const groups = $derived({
    "Receive questions, and answer from your phone": kinds.filter(({ pairs }) => pairs),
    "Receive notifications": kinds.filter(({ pairs, billed }) => !pairs && !billed),
    "Receive notifications, billed for each message": kinds.filter(({ billed }) => billed),
  });
</script>

{#each Object.entries(groups) as [title, group] (title)}
  <h2 class="section-title">{title}</h2>
  <div class="grid">
    {#each group as kind (kind.id)}
      <button type="button" class="panel" onclick={() => onpick(kind)}>
        <span><strong>{kind.name}</strong> <span class="note">{kind.summary}</span></span>
      </button>
    {/each}
  </div>
{/each}

<style>
  .grid {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(210px, 1fr));
    gap: var(--space-2);
  }
  button {
    display: flex;
    align-items: start;
    text-align: start;
    cursor: pointer;
  }
  button:hover {
    border-color: var(--line-strong);
    background: var(--hover);
  }
  button > span {
    padding-block: 10px;
  }
  strong {
    display: block;
  }
</style>
