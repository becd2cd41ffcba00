<!-- The page of the first run, which leads through the setup one step at a time. -->
<script lang="ts">
  import Connections from "../agents/Connections.svelte";
  import Page from "../Page.svelte";
  import DesktopStep from "./DesktopStep.svelte";
  import Progress from "./Progress.svelte";
  import Step from "./Step.svelte";
  import SummaryStep from "./SummaryStep.svelte";
  import TestStep from "./TestStep.svelte";

  const STEPS = ["Agents", "Desktop", "Test", "Done"];

  let index = $state(0);
  /** Whether the user has chosen about starting at login, now or on an earlier visit. */
  let hasChosenLogin = $state(location.hash.endsWith("/again"));
  /** Where the test question was answered, such as `toast`, or null if it was not. */
  let answerSource = $state<string | null>(null);

  function next(): void {
    index += 1;
  }

  function back(): void {
    index -= 1;
  }
</script>

<Page title="Welcome to AgentNotify">
  <p>It tells you which coding agent is waiting for you, and lets you answer on the spot.</p>
  <Progress steps={STEPS} current={index} />

  {#if index === 0}
    <Step
      title="Connect your coding agents"
      lead="This adds hooks to an agent's settings. You see each change first, and can undo it."
      onnext={next}
    >
      <Connections />
    </Step>
  {:else if index === 1}
    <DesktopStep
      {hasChosenLogin}
      onback={back}
      onnext={() => {
        hasChosenLogin = true;
        next();
      }}
    />
  {:else if index === 2}
    <TestStep bind:answerSource onback={back} onnext={next} />
  {:else}
    <SummaryStep {answerSource} onback={back} />
  {/if}
</Page>

<style>
  p {
    margin: var(--space-1) var(--space-1) 0;
    color: var(--text-soft);
  }
</style>
