<script lang="ts">
  import type { ChannelKind, ChannelView } from "../../api/types";
  import Button from "../../controls/Button.svelte";
  import { fetched, followed } from "../live.svelte";
  import Loaded from "../Loaded.svelte";
  import Page from "../Page.svelte";
  import ChannelCard from "./ChannelCard.svelte";
  import ChannelForm from "./ChannelForm.svelte";
  import Deliveries from "./Deliveries.svelte";
  import KindPicker from "./KindPicker.svelte";
  import SecretsNotice from "../SecretsNotice.svelte";

  const kinds = fetched((api) => api.channelKinds());
  const channels = followed((api) => api.channels());

  let isPicking = $state(false);
  let form = $state.raw<{ kind: ChannelKind; channel?: ChannelView } | null>(null);
  let added = $state<string | null>(null);

  const kindOf = (channel: ChannelView) => kinds.value?.find(({ id }) => id === channel.kind);

  function open(kind: ChannelKind | undefined, channel?: ChannelView): void {
    if (kind) [form, isPicking, added] = [{ kind, channel }, false, null];
  }

  function close(saved?: ChannelView): void {
    if (saved && !form?.channel) {
      added = saved.id;
      // So that the first one does not show the empty page for a moment.
      channels.value = [...(channels.value ?? []).filter(({ id }) => id !== saved.id), saved];
    }
    form = null;
  }
</script>

{#snippet picker()}
  <Loaded resource={kinds}>
    {#snippet children(all: ChannelKind[])}<KindPicker kinds={all} onpick={open} />{/snippet}
  </Loaded>
{/snippet}

{#if form}
  <Page title={form.channel?.name ?? `Add ${form.kind.name}`}>
    <ChannelForm {...form} onclose={close} />
  </Page>
{:else if isPicking}
  <Page title="Add a channel">
    {#snippet actions()}<Button onclick={() => (isPicking = false)}>Cancel</Button>{/snippet}
    {@render picker()}
  </Page>
{:else}
  <Page title="Channels">
    {#snippet actions()}
      {#if channels.value?.length}
        <Button look="solid" onclick={() => (isPicking = true)}>Add a channel</Button>
      {/if}
    {/snippet}
    <Loaded resource={channels}>
      {#snippet children(all: ChannelView[])}
        {#if all.length === 0}
          <p class="lead">
            A channel sends copies to your phone, a chat or a server, straight from this machine.
            Until you add one, nothing leaves it.
          </p>
          {@render picker()}
        {:else}
          <h2 class="for-screen-readers">Your channels</h2>
          <div class="stack cards">
            {#each all as channel (channel.id)}
              <ChannelCard
                {channel}
                kind={kindOf(channel)}
                isNew={channel.id === added}
                onedit={() => open(kindOf(channel), channel)}
              />
            {/each}
            <div class="aside"><SecretsNotice /></div>
          </div>
          <Deliveries channels={all} />
        {/if}
      {/snippet}
    </Loaded>
  </Page>
{/if}

<style>
  .lead {
    max-width: 520px;
    margin: var(--space-2) var(--space-1) 0;
    color: var(--text-soft);
  }
  .cards {
    gap: var(--space-3);
    margin-top: var(--space-4);
  }
  .aside {
    padding-inline: var(--space-1);
  }
</style>
