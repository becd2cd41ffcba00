<!-- A line for an agent's inbox. What was typed stays if it cannot be sent. -->
<script lang="ts">
  import { asApiError, type Api } from "../api/client";

  interface Props {
    api: Api;
    agentId: string;
    /** With what became of the message, or `null` if none was sent. */
    onclose: (outcome: string | null) => void;
  }

  const { api, agentId, onclose }: Props = $props();
  let text = $state("");
  let problem = $state("");
  let busy = $state(false);

  async function send(event: Event): Promise<void> {
    event.preventDefault();
    if (busy) return;
    busy = true;
    try {
      const wakes = await api.message(agentId, text);
      onclose(wakes ? "Sent. It is woken once it is idle." : "Sent, but nothing can wake it.");
    } catch (error) {
      problem = asApiError(error).message;
    }
    busy = false;
  }

  function onkeydown(event: KeyboardEvent): void {
    if (event.key !== "Escape") return;
    event.stopPropagation();
    onclose(null);
  }
</script>

<form onsubmit={send}>
  <input
    aria-label="Your message"
    placeholder="A message for its inbox  ↵"
    maxlength="16000"
    required
    bind:value={text}
    {onkeydown}
    {@attach (input: HTMLElement) => input.focus()}
  />
  {#if problem}<p role="alert">{problem}</p>{/if}
</form>

<style>
  input {
    width: 100%;
    height: 30px;
    padding: 0 var(--space-2);
    border: 1px solid var(--line-strong);
    border-radius: var(--radius-small);
    background: var(--surface);
  }
  p {
    margin-top: var(--space-1);
    color: var(--tone-danger);
    font-size: 12px;
  }
</style>
