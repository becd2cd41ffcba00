<!--
  The coloured shape that identifies a model vendor, such as Claude. The tray icon uses the same
  shapes.
-->
<script lang="ts">
  import type { Provider } from "../api/types";

  const { provider, size = 14 }: { provider: Provider; size?: number } = $props();
</script>

<i class={provider} style:width="{size}px" aria-hidden="true"></i>

<style>
  i {
    flex: none;
    aspect-ratio: 1;
  }
  .claude {
    background: var(--agent-claude);
    mask: url("../../../icons/claude.svg") center / contain;
  }
  .codex {
    background: var(--agent-codex);
    mask: url("../../../icons/codex.svg") center / contain;
  }
  .gemini {
    border-radius: 50%;
    background: var(--agent-gemini);
  }
</style>
