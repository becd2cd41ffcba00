<!-- One row of a form: a label, help text and any error, beside the control that they describe. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import Problem from "./Problem.svelte";
  import Prose from "./Prose.svelte";

  /** The attributes that tie the row's control to its label, help and error. */
  interface Control {
    id: string;
    "aria-describedby": string;
    "aria-invalid": boolean;
  }
  interface Props {
    label: string;
    /** The id of the row's control. */
    id?: string;
    help?: string;
    problem?: string;
    isOptional?: boolean;
    /** Whether the controls keep their own width instead of filling the column. */
    isCompact?: boolean;
    /** Whether the row may hold several controls, which the label names together. */
    isGroup?: boolean;
    children: Snippet<[Control]>;
  }

  const ownId = $props.id();
  const {
    label,
    id = ownId,
    help,
    problem,
    isOptional,
    isCompact,
    isGroup,
    children,
  }: Props = $props();
</script>

<div class="row" role={isGroup ? "group" : undefined} aria-label={isGroup ? label : undefined}>
  <div class="words">
    <label for={id}>{label}</label>
    {#if isOptional}<span class="note">optional</span>{/if}
    <div id="{id}-notes">
      {#if help}<p class="note"><Prose text={help} /></p>{/if}
      <Problem text={problem} />
    </div>
  </div>
  <div class={["line", !isCompact && "column"]}>
    {@render children({ id, "aria-describedby": `${id}-notes`, "aria-invalid": !!problem })}
  </div>
</div>

<style>
  .row {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    gap: var(--space-2) var(--space-4);
    min-height: 50px;
    padding-block: 9px;
  }
  .words {
    flex: 1 1 200px;
    min-width: 0;
  }
  label {
    margin-inline-end: var(--space-1);
    font-weight: 500;
    overflow-wrap: anywhere;
  }
  [role="group"] .words {
    flex-basis: 150px;
  }
  .line {
    max-width: 100%;
  }
  .column {
    flex: 1 1 200px;
    justify-content: end;
    min-width: 0;
  }
  .column > :global(:is(input, select, textarea)) {
    flex: 1;
  }
</style>
