<!-- The scrolling area of one page, with its title and any actions beside the title. -->
<script lang="ts">
  import type { Snippet } from "svelte";

  const { title, actions, children }: { title: string; actions?: Snippet; children: Snippet } =
    $props();
</script>

<!-- The page takes the focus, so that Tab starts at its top and the arrow keys scroll it. -->
<main tabindex="-1" {@attach (main: HTMLElement) => main.focus()}>
  <div>
    <header class="line">
      <h1 class="grow">{title}</h1>
      {@render actions?.()}
    </header>
    {@render children()}
  </div>
</main>

<style>
  main {
    flex: 1;
    overflow-y: auto;
    outline: 0;
    scroll-padding: 64px;
  }
  div {
    display: flex;
    flex-direction: column;
    max-width: 800px;
    min-height: 100%;
    margin: auto;
    padding: var(--space-6) clamp(var(--space-3), 4vw, 32px) 40px;
  }
  header {
    min-height: 30px;
    padding-inline-start: var(--space-1);
  }
  h1 {
    min-width: max-content;
    font-size: var(--size-page);
    font-weight: 600;
  }
</style>
