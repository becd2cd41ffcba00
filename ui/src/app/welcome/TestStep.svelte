<!-- The setup's step that asks a test question, and waits for its answer from a toast. -->
<script lang="ts">
  import { onDestroy } from "svelte";
  import { Attempt } from "../../api/attempt.svelte";
  import type { Question } from "../../api/types";
  import Button from "../../controls/Button.svelte";
  import Icon from "../../controls/Icon.svelte";
  import Problem from "../../controls/Problem.svelte";
  import { getLive, liveResource } from "../live.svelte";
  import { describeCheck, findCheck } from "./checks";
  import StatusRow from "./StatusRow.svelte";
  import Step from "./Step.svelte";

  interface Props {
    /** Where the question was answered, or null if it was not. */
    answerSource: string | null;
    onback: () => void;
    onnext: () => void;
  }

  const QUESTION = {
    kind: "single_choice" as const,
    agent: "AgentNotify",
    prompt: "This is a test. Either answer will do: ship it?",
    choices: [
      { id: "ship", label: "Ship it" },
      { id: "wait", label: "Not yet" },
    ],
    // The broker then withdraws the question when this page stops waiting, as when it closes.
    needs_holder: true,
  };
  const VIEWS = {
    idle: {
      icon: "bell",
      title: "Ready when you are",
      text: "The question appears as a toast, one of your system's own notifications.",
    },
    waiting: {
      icon: "bell",
      title: "Answer it on the toast",
      text: "Look at the edge of your screen. The buttons may show only under the pointer.",
    },
    toast: {
      icon: "check",
      title: "That is all there is to it",
      text: "Your answer came back from the toast. An agent would now go on working.",
    },
    elsewhere: {
      icon: "info",
      title: "Your answer arrived, but not from a toast",
      text: "Every question is also in the Inbox, so you can work without toasts.",
    },
  } as const;

  let { answerSource = $bindable(), onback, onnext }: Props = $props();
  const { api } = getLive();
  const attempt = new Attempt();
  const checks = liveResource("diagnostics", (api) => api.diagnostics());
  const health = liveResource("diagnostics", (api) => api.health());
  const leaving = new AbortController();
  onDestroy(() => leaving.abort());

  let pending = $state.raw<Question | null>(null);
  let hasAskedForHelp = $state(false);
  const phase = $derived.by(() => {
    if (pending) return "waiting";
    if (answerSource === null) return "idle";
    return answerSource === "toast" ? "toast" : "elsewhere";
  });
  const view = $derived(VIEWS[phase]);

  /** Why no toast can show, if the broker knows of a reason. */
  const obstacle = $derived.by(() => {
    if (health.value?.hasDesktop === false) return "AgentNotify runs without a desktop here.";
    const suspects = ["pause", "toasts"].map((name) => findCheck(checks.value, name));
    const cause = suspects.find((check) => check && check.verdict !== "ok");
    return cause && describeCheck(cause);
  });

  async function ask(): Promise<void> {
    hasAskedForHelp = false;
    await attempt.run(async () => {
      pending = await api.ask(QUESTION);
      void attempt.run(waitForAnswer);
    });
  }

  async function waitForAnswer(): Promise<void> {
    try {
      while (pending?.status === "pending") {
        pending = await api.holdQuestion(pending.id, leaving.signal);
      }
      answerSource = pending?.response?.source ?? null;
    } finally {
      pending = null;
    }
  }

  async function answerHere(question: Question, choice: string): Promise<void> {
    await attempt.run(() => api.respond(question, { choice_id: choice }));
  }
</script>

<Step
  title="Answer a test question"
  lead="This is how an agent reaches you, whichever window you are in."
  nextLabel={answerSource === null ? "Skip" : "Continue"}
  isSkip={answerSource === null}
  {onback}
  {onnext}
>
  <div class="panel">
    <div class="stage">
      <span class={["disc", phase]}><Icon name={view.icon} size={22} /></span>
      <div role="status">
        <strong>{view.title}</strong>
        <p>{view.text}</p>
      </div>
      {#if phase === "idle"}
        <Button look="solid" onclick={ask}>Send a test</Button>
      {:else if phase === "elsewhere"}
        <Button onclick={ask}>Try again</Button>
      {:else if phase === "waiting" && !hasAskedForHelp && !obstacle}
        <Button onclick={() => (hasAskedForHelp = true)}>I see no toast</Button>
      {/if}
      <Problem text={attempt.problem} />
    </div>
    {#if pending && (hasAskedForHelp || obstacle)}
      {const question = $derived(pending)}
      <StatusRow
        tone="warning"
        title={obstacle ? "Why there may be no toast" : "The system may be hiding it"}
        text={obstacle ??
          "Turn off Do Not Disturb, and allow AgentNotify in the system's settings for notifications."}
      />
      <div class="line">
        <span class="grow">You can also answer here.</span>
        {#each QUESTION.choices as { id, label } (id)}
          <Button onclick={() => answerHere(question, id)}>{label}</Button>
        {/each}
      </div>
    {/if}
  </div>
</Step>

<style>
  .stage {
    display: grid;
    align-content: center;
    justify-items: center;
    gap: var(--space-3);
    min-height: 196px;
    text-align: center;
  }
  .disc {
    display: grid;
    place-items: center;
    width: 48px;
    height: 48px;
    border-radius: 50%;
    background: var(--hover);
    color: var(--text-soft);
  }
  .waiting {
    background: var(--brand);
    color: var(--on-brand);
    box-shadow: 0 0 0 6px color-mix(in srgb, var(--brand) 25%, transparent);
  }
  .toast {
    background: var(--tone-good);
    color: var(--surface);
  }
  strong {
    font-size: var(--size-title);
    font-weight: 600;
  }
  p {
    color: var(--text-soft);
  }
</style>
