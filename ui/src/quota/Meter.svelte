<!--
  A bar that shows how much is left of a quota window, such as five hours or a week. The notch marks
  what would be left if use were even.
-->
<script lang="ts">
  import type { QuotaWindow } from "../api/types";

  const { window, showsPace = false }: { window: QuotaWindow; showsPace?: boolean } = $props();
</script>

<span class={["meter", window.level, window.stale && "stale"]} aria-hidden="true">
  <span class="left" style:width="{window.leftPercent ?? 0}%"></span>
  {#if showsPace && window.pace}
    <span class="notch" style:right="{window.pace.expectedPercent}%"></span>
  {/if}
</span>

<style>
  .meter {
    --fill: var(--focus);
    position: relative;
    display: block;
    height: var(--meter-height, 5px);
    border-radius: 4px;
    background: var(--line);
  }
  .low {
    --fill: var(--meter-low);
  }
  .critical {
    --fill: var(--tone-danger);
  }
  .stale {
    --fill: var(--tone-neutral);
  }
  .left {
    display: block;
    height: 100%;
    border-radius: inherit;
    background: var(--fill);
  }
  .notch {
    position: absolute;
    inset-block: -3px;
    width: 2px;
    border-radius: 1px;
    background: var(--text-soft);
    box-shadow: 0 0 0 1.5px var(--surface);
  }
</style>
