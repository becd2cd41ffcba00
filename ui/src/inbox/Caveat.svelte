<!-- A warning, shown above a list, that more agents may be waiting than the list shows. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import Icon from "../controls/Icon.svelte";

  const { title, text, children }: { title: string; text: string; children?: Snippet } = $props();
</script>

<div class="caveat" role="status">
  <span class="mark"><Icon name="unplugged" /></span>
  <p><strong>{title}</strong> {text}</p>
  {@render children?.()}
</div>

<style>
  .caveat {
    display: flex;
    align-items: center;
    gap: var(--space-2);
    padding: var(--space-2) var(--space-3);
    border: 1px solid var(--caution-line);
    border-radius: var(--radius);
    background: var(--caution);
  }
  .mark {
    display: flex;
    align-self: start;
    margin-top: 2px;
    color: var(--tone-ask);
  }
  p {
    flex: 1;
    min-width: 0;
    color: var(--text-soft);
    font-size: 12px;
    overflow-wrap: anywhere;
  }
  strong {
    display: block;
    color: var(--text);
    font-size: var(--size-body);
    font-weight: 600;
  }
</style>
