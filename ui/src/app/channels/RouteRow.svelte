<!-- One route, or the form for it. Without a route, it is the form for a new one. -->
<script lang="ts">
  import { tick, untrack } from "svelte";
  import type { RouteSettings } from "../../api/client";
  import type { Route } from "../../api/types";
  import Button from "../../controls/Button.svelte";
  import { visible } from "../../text/text";
  import ConfirmButton from "../../controls/ConfirmButton.svelte";
  import { Attempt, getLive } from "../live.svelte";
  import RouteFields from "./RouteFields.svelte";
  import { conditions, settingsOf, usualRoute } from "./values";

  const { channelId, route, onclose }: { channelId: string; route?: Route; onclose?: () => void } =
    $props();
  const { api } = getLive();
  const attempt = new Attempt();

  let draft = $state<RouteSettings | null>(untrack(() => (route ? null : usualRoute())));
  let row = $state<HTMLElement>();

  async function close(): Promise<void> {
    draft = null;
    onclose?.();
    await tick();
    row?.querySelector("button")?.focus();
  }

  async function save(event: Event, settings: RouteSettings): Promise<void> {
    event.preventDefault();
    const saving = () =>
      route ? api.changeRoute(route.id, settings) : api.addRoute(channelId, settings);
    if (!attempt.busy && (await attempt.run(saving))) await close();
  }
</script>

<div class="route" bind:this={row}>
  {#if draft}
    <form
      aria-label="Route"
      onsubmit={(event) => draft && save(event, draft)}
      {@attach (form: HTMLElement) => form.querySelector("select")?.focus()}
    >
      <RouteFields bind:route={draft} hasFilters />
      <div class="line actions">
        <span class="grow">
          {#if route}
            <ConfirmButton
              label="Remove route"
              question="Its deliveries go too."
              onconfirm={() => attempt.run(() => api.removeRoute(route.id))}
            />
          {/if}
        </span>
        <Button onclick={close}>Cancel</Button>
        <Button look="solid" type="submit">Save route</Button>
      </div>
    </form>
  {:else if route}
    {const words = $derived(visible(conditions(route)))}
    <div class="line">
      <input
        type="checkbox"
        aria-label="Use the route: {words}"
        bind:checked={
          () => route.enabled,
          (enabled) => attempt.run(() => api.changeRoute(route.id, { enabled }))
        }
      />
      <span class={["grow", "words", !route.enabled && "off"]}>{words}</span>
      <Button look="plain" onclick={() => (draft = settingsOf(route))}>Change</Button>
    </div>
  {/if}
  {#if attempt.problem}<p class="problem" role="alert">{attempt.problem}</p>{/if}
</div>

<style>
  .route {
    padding-block: 6px;
  }
  .words {
    color: var(--text-soft);
    overflow-wrap: anywhere;
  }
  .off {
    color: var(--text-faint);
    text-decoration: line-through;
  }
  .actions {
    padding-block: var(--space-2);
  }
</style>
