<!-- An error message for an action that failed. Without a text it shows nothing. -->
<script lang="ts">
  import Prose from "./Prose.svelte";

  const { text }: { text: string | null | undefined } = $props();
</script>

{#if text}<p class="problem" role="alert"><Prose {text} /></p>{/if}
