<!-- A one-line status message, with an icon for its tone. -->
<script lang="ts">
  import Icon from "./Icon.svelte";
  import Prose from "./Prose.svelte";

  const ICONS = {
    ok: "done",
    warning: "warning",
    failed: "failed",
    plain: "clock",
    safe: "shield",
  } as const;
  const { tone, text }: { tone: keyof typeof ICONS; text: string } = $props();
</script>

<p><span class={tone}><Icon name={ICONS[tone]} /></span><span><Prose {text} /></span></p>

<style>
  p {
    display: flex;
    gap: var(--space-2);
    color: var(--text-soft);
    font-size: 12px;
    overflow-wrap: anywhere;
  }
  span:first-child {
    display: flex;
    margin-top: 1px;
  }
  .ok,
  .safe {
    color: var(--tone-good);
  }
  .warning {
    color: var(--tone-ask);
  }
  .failed {
    color: var(--tone-danger);
  }
</style>
