<!-- Grey bars that stand in for a list while it loads. -->
<script lang="ts">
  const { count = 3 }: { count?: number } = $props();
</script>

<div role="progressbar" aria-label="Loading">
  {#each { length: count }}<i></i>{/each}
</div>

<style>
  i {
    display: block;
    height: 72px;
    margin-top: var(--space-3);
    border-radius: var(--radius);
    background: var(--hover);
  }
</style>
