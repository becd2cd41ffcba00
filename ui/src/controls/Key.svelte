<!-- A key of the keyboard, shown as a hint for a shortcut. -->
<script lang="ts">
  const { name }: { name: string } = $props();
</script>

<kbd>{name}</kbd>

<style>
  kbd {
    min-width: 17px;
    padding: 0 var(--space-1);
    border-radius: var(--space-1);
    background: color-mix(in srgb, currentColor 13%, transparent);
    font: 500 var(--size-small) / 17px var(--font);
    text-align: center;
  }
  /* A touch screen has no keys. */
  @media (hover: none) {
    kbd {
      display: none;
    }
  }
</style>
