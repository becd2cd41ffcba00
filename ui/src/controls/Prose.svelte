<!-- A message from the broker, capitalised as a sentence, with text in backticks set as code. -->
<script lang="ts">
  import { capitalizeMessage } from "../text/sentence";
  import { markInvisible } from "../text/text";

  interface Props {
    text: string;
    /** Whether the text continues a label, and so is not capitalised. */
    isClause?: boolean;
  }

  const { text, isClause = false }: Props = $props();
  /** The text split at backticks. The parts at odd indexes are code. */
  const parts = $derived(
    markInvisible(isClause ? text : capitalizeMessage(text)).split(/`([^`]+)`/),
  );
</script>

{#each parts as part, index (index)}
  {#if index % 2 === 1}<code>{part}</code>{:else}{part}{/if}
{/each}

<style>
  code {
    font: 0.95em var(--font-mono);
  }
</style>
