<!-- The names of the setup's steps, each under a bar that fills once the step is reached. -->
<script lang="ts">
  const { steps, current }: { steps: string[]; current: number } = $props();
</script>

<ol aria-label="Steps">
  {#each steps as step, index (step)}
    <li class={{ reached: index <= current }} aria-current={index === current ? "step" : undefined}>
      {step}
    </li>
  {/each}
</ol>

<style>
  ol {
    display: flex;
    gap: 6px;
    margin: var(--space-6) var(--space-1) 0;
    padding: 0;
    list-style: none;
  }
  li {
    flex: 1;
    color: var(--text-faint);
    font-size: 12px;
  }
  li::before {
    display: block;
    height: 4px;
    margin-bottom: 6px;
    border-radius: 2px;
    background: var(--line);
    content: "";
    transition: background 200ms;
  }
  .reached::before {
    background: var(--brand);
  }
  [aria-current] {
    color: var(--text);
    font-weight: 600;
  }
</style>
