<!-- A decorative icon from `icons.ts`, drawn in the colour of the text. -->
<script lang="ts">
  import { icons, type IconName } from "./icons";

  const { name, size = 16 }: { name: IconName; size?: number } = $props();
</script>

<svg viewBox="0 0 16 16" width={size} height={size} aria-hidden="true">
  <path d={icons[name]} />
</svg>

<style>
  svg {
    flex: none;
    fill: none;
    stroke: currentColor;
    stroke-width: 1.5;
    stroke-linecap: round;
    stroke-linejoin: round;
  }
</style>
