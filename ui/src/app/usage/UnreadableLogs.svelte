<!-- A note on how much of the agents' logs could not be read, if any. -->
<script lang="ts">
  import type { UsageReport } from "../../api/types";
  import { pluralize } from "../../text/text";

  const { report }: { report: UsageReport } = $props();
</script>

{#if report.skippedLines > 0}
  <span class="note">{pluralize(report.skippedLines, "line")} of the logs could not be read.</span>
{/if}
{#if report.unreadableLogs > 0}
  <span class="note">{pluralize(report.unreadableLogs, "log")} could not be read.</span>
{/if}
