<!--
  A bar that shows how much of an account's quota remains. `window` is a quota period, such as five
  hours or a week, and not the browser's window. "Left" in `leftPercent` and in the class `left`
  means remaining. The notch marks what would remain if use were spread evenly over the period.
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
