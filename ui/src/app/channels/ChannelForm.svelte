<!-- A new channel or a change to one, laid out from what its kind declares. -->
<script lang="ts">
  import { tick, untrack } from "svelte";
  import type { ChannelKind, ChannelView, FormField } from "../../api/types";
  import Button from "../../controls/Button.svelte";
  import { Attempt, getLive } from "../live.svelte";
  import FieldRow from "./FieldRow.svelte";
  import RouteFields from "./RouteFields.svelte";
  import FormRow from "../../controls/FormRow.svelte";
  import { blame, editOf, fieldsOf, typedOf, usualRoute } from "./values";

  interface Props {
    kind: ChannelKind;
    channel?: ChannelView;
    /** With the channel, if it was saved. */
    onclose: (saved?: ChannelView) => void;
  }

  const { kind, channel, onclose }: Props = $props();
  const { api } = getLive();
  const attempt = new Attempt();

  let name = $state(untrack(() => channel?.name ?? kind.name));
  // A phone is chosen to be asked on, and to keep quiet at the desk.
  const isNewPhone = untrack(() => kind.pairs && !channel);
  let typed = $state(untrack(() => typedOf(kind, channel)));
  if (isNewPhone) typed.answers = "true";
  let route = $state({ ...usualRoute(), onlyWhenAway: isNewPhone });
  let showsMore = $state(false);
  let form = $state<HTMLElement>();

  const fields = $derived(fieldsOf(kind, typed));
  const problem = $derived(attempt.problem === null ? null : blame(attempt.problem, fields));
  const advanced = $derived(fields.filter(({ need }) => need === "advanced" || need === "paired"));
  const asksInVain = $derived(!channel && typed.answers === "true" && !route.includeMessage);

  async function save(event: Event): Promise<void> {
    event.preventDefault();
    if (attempt.busy) return;
    await attempt.run(async () => {
      const edit = { name, ...editOf(fields, typed, channel) };
      const fresh = { kind: kind.id, enabled: true, route: { ...route, enabled: true } };
      onclose(
        await (channel
          ? api.changeChannel(channel.id, edit)
          : api.addChannel({ ...edit, ...fresh })),
      );
    });
    showsMore ||= advanced.some((field) => field.name === problem?.name);
    await tick();
    form?.querySelector<HTMLElement>("[aria-invalid=true]")?.focus();
  }
</script>

{#snippet rows(shown: FormField[])}
  {#each shown as field (field.name)}
    <FieldRow
      {field}
      bind:value={typed[field.name]}
      isStored={field.secret && (channel?.secrets.includes(field.name) ?? false)}
      problem={problem?.name === field.name ? problem.text : undefined}
    />
  {/each}
{/snippet}

<form onsubmit={save} aria-busy={attempt.busy} bind:this={form}>
  <h2 class="section-title">{kind.summary}</h2>
  <div class="panel">
    <FormRow label="Name">
      {#snippet children(control)}
        <input type="text" required maxlength="100" bind:value={name} {...control} />
      {/snippet}
    </FormRow>
    {@render rows(fields.filter((field) => !advanced.includes(field)))}
    {#if showsMore}{@render rows(advanced)}{/if}
    {#if advanced.length > 0}
      <div class="more">
        <Button look="plain" onclick={() => (showsMore = !showsMore)}>
          {showsMore ? "Fewer" : "More"} settings
        </Button>
      </div>
    {/if}
  </div>

  {#if !channel}
    <h2 class="section-title">What goes to it</h2>
    <div class="panel"><RouteFields bind:route /></div>
  {/if}

  <div class="line end">
    <div class="grow">
      {#if problem && !problem.name}
        <p class="problem" role="alert">{problem.text}</p>
      {:else if asksInVain}
        <p class="note caution">To answer from the phone, include the message too.</p>
      {/if}
    </div>
    <Button onclick={() => onclose()}>Cancel</Button>
    <Button look="solid" type="submit">
      {attempt.busy ? "Saving…" : channel ? "Save" : "Add channel"}
    </Button>
  </div>
</form>

<style>
  .more {
    padding: var(--space-1) 6px;
  }
  .end {
    margin-top: var(--space-4);
    padding-inline-start: var(--space-1);
  }
  .caution {
    color: var(--tone-ask);
  }
</style>
