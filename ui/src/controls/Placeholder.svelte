<!-- A centred message in place of a list that is empty or could not be read. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import Icon from "./Icon.svelte";
  import type { IconName } from "./icons";
  import Prose from "./Prose.svelte";

  interface Props {
    icon: IconName;
    title: string;
    text: string;
    /**
     * Whether the content is unknown rather than empty, so the message must look like a warning.
     */
    isCaution?: boolean;
    children?: Snippet;
  }

  const { icon, title, text, isCaution = false, children }: Props = $props();
</script>

<div class="placeholder">
  <span class={["mark", { caution: isCaution }]}><Icon name={icon} size={24} /></span>
  <h2>{title}</h2>
  <p><Prose {text} /></p>
  {@render children?.()}
</div>

<style>
  .placeholder {
    display: flex;
    flex-direction: column;
    align-items: center;
    gap: var(--space-1);
    margin: auto 0;
    padding: var(--space-4) var(--space-4) var(--space-6);
    text-align: center;
  }
  .mark {
    display: grid;
    place-items: center;
    width: 48px;
    height: 48px;
    margin-bottom: var(--space-2);
    border-radius: 50%;
    background: var(--hover);
    color: var(--text-faint);
  }
  .caution {
    background: var(--caution);
    box-shadow: inset 0 0 0 1px var(--caution-line);
    color: var(--tone-ask);
  }
  h2 {
    font-size: var(--size-heading);
    font-weight: 600;
  }
  p {
    max-width: 300px;
    margin-bottom: var(--space-3);
    color: var(--text-soft);
    overflow-wrap: anywhere;
  }
</style>
