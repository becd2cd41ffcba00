<!-- The layout of one step of the setup: its title, its content, and the buttons that leave it. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import Button from "../../controls/Button.svelte";

  interface Props {
    title: string;
    lead: string;
    nextLabel?: string;
    /** Whether going on means leaving the step undone, so that its button should not stand out. */
    isSkip?: boolean;
    /** Absent in the first step. */
    onback?: () => void;
    onnext: () => unknown;
    children: Snippet;
  }

  const { title, lead, nextLabel = "Continue", isSkip, onback, onnext, children }: Props = $props();
</script>

<!-- The title takes the focus from the button that led here, and so is read out. -->
<h2 tabindex="-1" {@attach (heading: HTMLElement) => heading.focus()}>{title}</h2>
<p>{lead}</p>
{@render children()}
<footer>
  {#if onback}<Button look="plain" onclick={onback}>Back</Button>{/if}
  <span class="grow"></span>
  <Button look={isSkip ? "outline" : "solid"} onclick={onnext}>{nextLabel}</Button>
</footer>

<style>
  h2 {
    margin: 32px var(--space-1) 2px;
    outline: 0;
    font-size: var(--size-heading);
    font-weight: 600;
  }
  p {
    margin: 0 var(--space-1) var(--space-4);
    color: var(--text-soft);
  }
  footer {
    --button-height: 32px;
    --button-padding: var(--space-4);
    display: flex;
    margin-top: var(--space-4);
  }
</style>
