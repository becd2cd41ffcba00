<!--
  The Diagnostics page: the checks of `agentnotify doctor`, worst first, and the end of the log.
-->
<script lang="ts">
  import { untrack } from "svelte";
  import type { Check, Health } from "../api/types";
  import Button from "../controls/Button.svelte";
  import Icon from "../controls/Icon.svelte";
  import Prose from "../controls/Prose.svelte";
  import TextBox from "../controls/TextBox.svelte";
  import { pluralize } from "../text/text";
  import { onDemandResource, liveResource } from "./live.svelte";
  import Loaded from "./Loaded.svelte";
  import Page from "./Page.svelte";

  interface Report {
    health: Health;
    checks: Check[];
    log: string[];
    checkedAt: Date;
  }

  const PAST_ANY_END_PX = 2 ** 30 - 1;
  const ICONS = { failed: "failed", warning: "warning", ok: "done" } as const;
  // The keys of `ICONS` are written in the order of the list, worst first.
  const ORDER = Object.keys(ICONS);

  const report = onDemandResource(async (api): Promise<Report> => {
    const [health, checks, log] = await Promise.all([api.health(), api.doctor(), api.logs()]);
    checks.sort((a, b) => ORDER.indexOf(a.verdict) - ORDER.indexOf(b.verdict));
    return { health, checks, log, checkedAt: new Date() };
  });

  // A full report runs programs, so it is made again only when a verdict has changed.
  const diagnostics = liveResource("diagnostics", (api) => api.diagnostics());
  const verdicts = $derived(
    diagnostics.value?.map(({ name, verdict }) => `${name} ${verdict}`).join(),
  );
  let lastVerdicts: string | undefined;
  $effect(() => {
    if (lastVerdicts !== undefined && verdicts !== lastVerdicts) untrack(report.reload);
    lastVerdicts = verdicts;
  });

  /** Scrolls the log to its newest lines, whenever a report arrives. */
  function scrollToEnd(panel: HTMLElement): void {
    // Reading `report.value` makes each new report run this again.
    if (report.value) panel.firstElementChild?.scrollTo(0, PAST_ANY_END_PX);
  }
</script>

<Page title="Diagnostics">
  {#snippet actions()}
    <Button onclick={() => (location.hash = "#/welcome/again")}>Run the setup</Button>
    <Button onclick={report.reload}>Check again</Button>
  {/snippet}
  <Loaded resource={report}>
    {#snippet children({ health, checks, log, checkedAt }: Report)}
      {const flagged = $derived(checks.filter(({ verdict }) => verdict !== "ok").length)}
      <h2 class="section-title" aria-live="polite">
        {flagged > 0 ? `${pluralize(flagged, "thing")} to look at` : "All is well"}
      </h2>
      <ul class="panel">
        {#each checks as { name, verdict, detail, remedy }, index (index)}
          <li>
            <span class={verdict} role="img" aria-label={verdict}>
              <Icon name={ICONS[verdict]} />
            </span>
            <strong>{name}</strong>
            <span class="detail">
              <Prose text={detail} isClause />{#if remedy}<span class="note">
                  <Prose text={remedy} />
                </span>{/if}
            </span>
          </li>
        {/each}
        <li class="note">
          Version {health.version}, process {health.pid}. Checked at
          {checkedAt.toLocaleTimeString()}.
        </li>
      </ul>

      <h2 class="section-title">Log</h2>
      <div class="log" {@attach scrollToEnd}>
        <TextBox
          text={log.join("\n") || "The log is empty."}
          format="code"
          label="The end of the log"
        />
      </div>
    {/snippet}
  </Loaded>
</Page>

<style>
  li {
    display: flex;
    flex-wrap: wrap;
    gap: 0 var(--space-2);
    padding-block: var(--space-2);
  }
  [role="img"] {
    display: flex;
    margin-top: 1px;
  }
  .ok {
    color: var(--tone-good);
  }
  .warning {
    color: var(--tone-ask);
  }
  .failed {
    color: var(--tone-danger);
  }
  strong {
    width: 104px;
  }
  strong::first-letter {
    text-transform: uppercase;
  }
  .detail {
    flex: 1 1 260px;
    color: var(--text-soft);
    overflow-wrap: anywhere;
  }
  .detail .note {
    display: block;
  }
  .log {
    --box-height: 320px;
    --inset: var(--surface);
    padding: var(--space-1);
    border: 1px solid var(--line);
    border-radius: var(--radius);
    background: var(--surface);
  }
</style>
