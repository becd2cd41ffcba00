<!-- The table of tokens and costs, which can be sorted by any column. -->
<script lang="ts">
  import type { UsageReport, UsageRow } from "../../api/types";
  import Button from "../../controls/Button.svelte";
  import ProviderMark from "../../quota/ProviderMark.svelte";
  import { projectLabel, markInvisible } from "../../text/text";
  import { AGENTS, formatCost, formatTokens } from "./figures";
  import { effectiveOrder, sortRows, type Column, type Order } from "./order";

  let { report, order: chosen = $bindable() }: { report: UsageReport; order: Order | null } =
    $props();
  const FIRST_ROW_COUNT = 50;
  const MORE_ROW_COUNT = 200;
  const PARTS = [
    ["inputTokens", "Input"],
    ["outputTokens", "Output"],
    ["cacheReadTokens", "Cache read"],
    ["cacheCreationTokens", "Cache write"],
  ] as const;
  let shownCount = $state(FIRST_ROW_COUNT);
  const order = $derived(effectiveOrder(report, chosen));
  const rows = $derived(sortRows(report.rows, order, (row) => nameAndDetail(row)[0]));

  /** Sorts by a column. A second click on the same heading reverses the order. */
  function sortBy(column: Column): void {
    // A newly chosen column starts with the largest number, or with the first name.
    const isDescending = column === order.column ? !order.isDescending : column !== "key";
    chosen = { column, isDescending };
  }

  /** Returns a row's short name, and the detail that distinguishes it from others of that name. */
  function nameAndDetail({ key, project }: UsageRow): [string, string] {
    const folder = (cwd: string): string => projectLabel({ project: null, cwd }) ?? cwd;
    if (report.by === "project") return [folder(key), key];
    return project === null ? [key, ""] : [folder(project), key];
  }
</script>

{#snippet heading(column: Column, title: string, className?: string)}
  {const direction = $derived(order.isDescending ? "descending" : "ascending")}
  <th scope="col" class={className} aria-sort={column === order.column ? direction : undefined}>
    <button type="button" onclick={() => sortBy(column)}>{title}</button>
  </th>
{/snippet}

<div class="panel">
  <div class="figures">
    <table>
      <thead>
        <tr>
          {@render heading("key", report.by, "name")}
          {#each PARTS as [part, title] (part)}{@render heading(part, title, "part")}{/each}
          {@render heading("totalTokens", "Total")}
          {@render heading("costUsd", "Cost")}
        </tr>
      </thead>
      <tbody>
        {#each rows.slice(0, shownCount) as row (row.key)}
          {const [name, detail] = $derived(nameAndDetail(row))}
          <tr>
            <th scope="row" class="name" title={markInvisible(row.key)}>
              <div>
                {#if report.by === "model" || report.by === "session"}
                  {#each AGENTS.filter(([id]) => row.agents[id]) as [id] (id)}
                    <ProviderMark provider={id} size={10} />
                  {/each}
                {/if}
                <bdi class="ellipsis">{markInvisible(name)}{row.uncertain ? " *" : ""}</bdi>
                <bdi class="note ellipsis grow">{markInvisible(detail)}</bdi>
              </div>
            </th>
            {#each PARTS as [field] (field)}
              <td class="part" title={row[field].toLocaleString()}>{formatTokens(row[field])}</td>
            {/each}
            <td title={row.totalTokens.toLocaleString()}>{formatTokens(row.totalTokens)}</td>
            <td class={[row.costUsd === null && "note"]}>{formatCost(row)}</td>
          </tr>
        {/each}
      </tbody>
    </table>
  </div>
  {#if rows.length > shownCount}
    <div>
      <Button look="plain" onclick={() => (shownCount += MORE_ROW_COUNT)}>Show more</Button>
    </div>
  {/if}
</div>

<style>
  button {
    padding: 0;
    border: 0;
    background: none;
    cursor: pointer;
  }
  button:hover,
  [aria-sort] button {
    color: var(--text);
  }
  [aria-sort] button::after {
    display: inline-block;
    margin-inline-start: var(--space-1);
    border: 4px solid transparent;
    border-top-color: currentColor;
    border-bottom: 0;
    vertical-align: 2px;
    content: "";
  }
  [aria-sort="ascending"] button::after {
    rotate: 180deg;
  }
  thead .name button {
    text-transform: capitalize;
  }
  .name div {
    display: flex;
    align-items: center;
    gap: 6px;
  }
</style>
