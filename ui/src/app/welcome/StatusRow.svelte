<!-- A row that says how one part of the setup stands, and what the user can do about it. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import Icon from "../../controls/Icon.svelte";
  import Prose from "../../controls/Prose.svelte";
  import type { Tone } from "./checks";

  interface Props {
    tone: Tone;
    title: string;
    text: string;
    /** Controls, which go at the row's end. */
    children?: Snippet;
  }

  const ICONS = { ok: "done", warning: "warning", failed: "failed", plain: "info" } as const;
  const { tone, title, text, children }: Props = $props();
</script>

<div class="row">
  <span class={["mark", tone]}><Icon name={ICONS[tone]} /></span>
  <div class="words">
    <strong>{title}</strong>
    <p class="note"><Prose {text} /></p>
  </div>
  {@render children?.()}
</div>

<style>
  .row {
    display: flex;
    align-items: center;
    gap: 10px;
  }
  .mark {
    display: flex;
    align-self: start;
    margin-top: 1px;
    color: var(--text-faint);
  }
  .words {
    flex: 1;
    min-width: 0;
  }
  .ok {
    color: var(--tone-good);
  }
  .warning {
    color: var(--tone-ask);
  }
  .failed {
    color: var(--tone-danger);
  }
</style>
