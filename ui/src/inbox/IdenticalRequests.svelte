<!-- The other agents that ask for the same permission, each with a box to answer it too. -->
<script lang="ts">
  import { onDestroy } from "svelte";
  import Key from "../controls/Key.svelte";
  import { markInvisible, projectLabel } from "../text/text";
  import type { Inbox } from "./inbox.svelte";
  import type { Row } from "./rows";

  const { inbox, row, others }: { inbox: Inbox; row: Row; others: Row[] } = $props();

  // A tick counts only while it is on the card.
  onDestroy(() => inbox.identical.clear());

  /** Returns where and on what an agent works, without what its name says already. */
  function describeWork({ notification }: Row): string {
    const { agentName, branch, task } = notification;
    const project = projectLabel(notification);
    const isInName = project && agentName?.startsWith(project);
    return [isInName ? undefined : project, branch, task].filter(Boolean).join(" · ");
  }
</script>

<div role="group" aria-label="Give the same answer to" data-identical>
  <small>Give the same answer to <Key name="i" /></small>
  {#each others as other (other.key)}
    {const { agentName, agent, cwd } = $derived(other.notification)}
    <label title={cwd}>
      <input
        type="checkbox"
        checked={inbox.identical.isTicked(row, other)}
        onchange={() => inbox.identical.toggle(row, other)}
      />
      <span class="ellipsis">
        <bdi class="name">{markInvisible(agentName ?? agent)}</bdi>
        <bdi>{markInvisible(describeWork(other))}</bdi>
      </span>
    </label>
  {/each}
</div>

<style>
  div {
    margin-top: 2px;
    padding-top: 6px;
    border-top: 1px solid var(--line);
  }
  small,
  label {
    display: flex;
    align-items: center;
    gap: 6px;
    color: var(--text-faint);
    font-size: 12px;
  }
  label {
    min-height: var(--button-height, 24px);
    cursor: pointer;
  }
  input {
    flex: none;
    margin: 0;
    accent-color: var(--focus);
  }
  .name {
    margin-inline-end: 2px;
    color: var(--text);
    font-weight: 600;
  }
</style>
