<script lang="ts">
  import type { UsageReport, UsageRow } from "../../api/types";
  import Button from "../../controls/Button.svelte";
  import ProviderMark from "../../quota/ProviderMark.svelte";
  import { place, visible } from "../../text/text";
  import { AGENTS, cost, tokens } from "./figures";

  const { report }: { report: UsageReport } = $props();
  const PAGE = 50;
  const PARTS = [
    ["inputTokens", "Input"],
    ["outputTokens", "Output"],
    ["cacheReadTokens", "Cache read"],
    ["cacheCreationTokens", "Cache write"],
  ] as const;
  let shown = $state(PAGE);
  const rows = $derived(report.by === "day" ? report.rows.toReversed() : report.rows);

  /** A name, and what tells it from others of that name. */
  function names({ key, project }: UsageRow): [string, string] {
    const folder = (cwd: string): string => place({ project: null, cwd }) ?? cwd;
    if (report.by === "project") return [folder(key), key];
    return project === null ? [key, ""] : [folder(project), key];
  }
</script>

<div class="panel">
  <div class="frame">
    <table>
      <thead>
        <tr>
          <th scope="col" class="name">{report.by}</th>
          {#each PARTS as [, title] (title)}<th scope="col" class="part">{title}</th>{/each}
          <th scope="col">Total</th>
          <th scope="col">Cost</th>
        </tr>
      </thead>
      <tbody>
        {#each rows.slice(0, shown) as row (row.key)}
          {const [name, detail] = $derived(names(row))}
          <tr>
            <th scope="row" class="name" title={visible(row.key)}>
              <div>
                {#if report.by === "model" || report.by === "session"}
                  {#each AGENTS.filter(([id]) => row.agents[id]) as [id] (id)}
                    <ProviderMark provider={id} size={10} />
                  {/each}
                {/if}
                <bdi class="ellipsis">{visible(name)}{row.uncertain ? " *" : ""}</bdi>
                <bdi class="note ellipsis grow">{visible(detail)}</bdi>
              </div>
            </th>
            {#each PARTS as [field] (field)}
              <td class="part" title={row[field].toLocaleString()}>{tokens(row[field])}</td>
            {/each}
            <td title={row.totalTokens.toLocaleString()}>{tokens(row.totalTokens)}</td>
            <td class={[row.costUsd === null && "note"]}>{cost(row)}</td>
          </tr>
        {/each}
      </tbody>
    </table>
  </div>
  {#if rows.length > shown}
    <div><Button look="plain" onclick={() => (shown += 4 * PAGE)}>Show more</Button></div>
  {/if}
</div>

<style>
  .frame {
    padding-block: var(--space-1);
    container-type: inline-size;
  }
  table {
    width: 100%;
    border-collapse: collapse;
    font-variant-numeric: tabular-nums;
  }
  th,
  td {
    padding: 7px 0 7px var(--space-4);
    font-weight: 400;
    text-align: end;
    white-space: nowrap;
  }
  thead th {
    color: var(--text-faint);
    font-size: 12px;
  }
  thead .name {
    text-transform: capitalize;
  }
  tbody tr {
    border-top: 1px solid var(--line);
  }
  .name {
    width: 100%;
    max-width: 0;
    padding-inline-start: 0;
    text-align: start;
  }
  .name div {
    display: flex;
    align-items: center;
    gap: 6px;
  }
  td.part {
    color: var(--text-soft);
  }
  @container (max-width: 560px) {
    .part {
      display: none;
    }
  }
</style>
