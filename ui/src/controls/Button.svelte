<!-- The app's button. It ignores clicks while it is not ready, or while its action is running. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import type { HTMLButtonAttributes } from "svelte/elements";
  import { hold } from "./click-guard";
  import Icon from "./Icon.svelte";
  import type { IconName } from "./icons";
  import Key from "./Key.svelte";

  interface Props extends Omit<HTMLButtonAttributes, "onclick" | "aria-disabled"> {
    look?: "solid" | "outline" | "plain";
    icon?: IconName;
    /** The key that does the same, which is shown on the button. */
    shortcut?: string;
    /** While this is false, the button is dimmed and ignores clicks, but keeps the focus. */
    ready?: boolean;
    /** If this returns a promise, the button is not ready until that settles. */
    onclick?: (event: MouseEvent & { currentTarget: HTMLButtonElement }) => unknown;
    children?: Snippet;
  }

  const {
    look = "outline",
    icon,
    shortcut,
    ready = true,
    onclick,
    children,
    ...rest
  }: Props = $props();
  let running = $state(false);
  // A held button ignores clicks. See `click-guard.ts`.
  const isHeld = $derived(running || !ready);

  async function run(event: MouseEvent & { currentTarget: HTMLButtonElement }): Promise<void> {
    const action = onclick?.(event);
    if (!(action instanceof Promise)) return;
    running = true;
    try {
      await action;
    } finally {
      running = false;
    }
  }
</script>

<button
  type="button"
  class={[look, !children && "square"]}
  title={rest["aria-label"]}
  aria-keyshortcuts={shortcut}
  {...rest}
  onclick={run}
  {@attach isHeld && hold}
>
  {#if icon}<Icon name={icon} />{/if}
  {#if children}<span class="ellipsis">{@render children()}</span>{/if}
  {#if shortcut && children}<span class="key" aria-hidden="true">
      <Key name={shortcut === "Enter" ? "↵" : shortcut} />
    </span>{/if}
</button>

<style>
  button {
    display: inline-flex;
    flex: none;
    align-items: center;
    justify-content: center;
    gap: 6px;
    max-width: 100%;
    height: var(--button-height, 28px);
    padding: 0 var(--button-padding, 10px);
    border: 1px solid transparent;
    border-radius: var(--radius-small);
    background: none;
    font-weight: 500;
    cursor: pointer;
  }
  .square {
    width: max(28px, var(--button-height, 28px));
    padding: 0;
  }
  .key {
    display: flex;
    margin-inline-end: -4px;
  }
  .outline {
    border-color: var(--line-strong);
    background: var(--surface);
  }
  .plain {
    color: var(--text-soft);
  }
  .outline:hover,
  .plain:hover,
  .plain[aria-expanded="true"] {
    background: var(--hover);
    color: var(--text);
  }
  .solid {
    background: var(--solid);
    color: var(--on-solid);
  }
  .solid:hover {
    opacity: 0.88;
  }
  button:is(:disabled, :global([aria-disabled="true"])) {
    opacity: 0.5;
    cursor: default;
  }
  /* A touch screen has no keys, and a narrow one no room. */
  @media (hover: none), (max-width: 380px) {
    .key {
      display: none;
    }
  }
</style>
