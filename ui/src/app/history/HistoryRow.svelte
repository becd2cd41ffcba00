<script lang="ts">
  import type { Notification, Question } from "../../api/types";
  import Icon from "../../controls/Icon.svelte";
  import { lookOf, type Look } from "../../inbox/looks";
  import Subject from "../../inbox/Subject.svelte";
  import Why from "../../inbox/Why.svelte";
  import { clock } from "../../text/clock.svelte";
  import { place, visible, wallClock } from "../../text/text";
  import { getLive } from "../live.svelte";

  interface Props {
    notification: Notification;
    look: Look | undefined;
    ticked: boolean;
    ontick: (ticked: boolean) => void;
  }

  const { notification, look: known, ticked, ontick }: Props = $props();
  const { api } = getLive();

  const STATUSES = { active: "Open", resolved: "Done", dismissed: "Dismissed" };
  const look = $derived(known ?? lookOf(notification.type, undefined));
  const title = $derived(visible(notification.title));
  const origin = $derived(
    [place(notification), notification.branch, notification.agent, notification.host]
      .filter(Boolean)
      .join(" · "),
  );
  let open = $state(false);

  function outcome({ response, choices, status }: Question): string {
    if (!response)
      return status === "pending"
        ? "Waiting for an answer in the inbox."
        : `Not answered: ${status}.`;
    const chosen = choices
      .filter(({ id }) => response.choice_id?.split(",").includes(id))
      .map(({ label }) => label);
    return `Answered (${response.source}): ${[...chosen, response.text, response.reason].filter(Boolean).join(", ")}`;
  }
</script>

<li>
  <input
    type="checkbox"
    aria-label="Select {title}"
    checked={ticked}
    onchange={(event) => ontick(event.currentTarget.checked)}
  />
  <details bind:open>
    <summary class="two-lines">
      <span class="mark" style:color={look.color} role="img" aria-label={look.label}>
        <Icon name={look.icon} />
      </span>
      <strong class="ellipsis"><bdi>{title}</bdi></strong>
      <time class="note" datetime={notification.createdAt}>
        {wallClock(notification.createdAt, clock.now)}
      </time>
      <span class="note ellipsis second">
        <bdi>{visible(origin)}</bdi>{#if !open}&ensp;—&ensp;<bdi>
            {visible(notification.message.slice(0, 200))}
          </bdi>{/if}
      </span>
      <span class={["note", notification.status]}>{STATUSES[notification.status]}</span>
    </summary>
    {#if open}
      <div class="whole">
        {#await api.questionOf(notification.id).catch(() => undefined) then question}
          {#if question}
            <Subject {question} />
            <p>{visible(outcome(question))}</p>
          {:else}
            <p dir="auto">{visible(notification.message)}</p>
          {/if}
        {/await}
        <Why explanation={api.why(notification.id)} />
        <p class="note">
          {visible(
            [look.label, `${notification.priority} priority`, notification.cwd, notification.id]
              .filter(Boolean)
              .join(" · "),
          )}
        </p>
      </div>
    {/if}
  </details>
</li>

<style>
  li {
    display: flex;
    align-items: flex-start;
    gap: var(--space-3);
    padding-block: 9px;
  }
  input {
    margin-top: 3px;
  }
  details {
    flex: 1;
    min-width: 0;
  }
  summary {
    grid-template-columns: 16px minmax(0, 1fr) auto;
  }
  summary > :nth-child(3),
  summary > :last-child {
    text-align: end;
  }
  .mark {
    display: flex;
  }
  .active {
    color: var(--tone-ask);
    font-weight: 600;
  }
  .whole {
    display: grid;
    gap: var(--space-2);
    margin: var(--space-2) 0 var(--space-1) 24px;
  }
  p {
    overflow-wrap: anywhere;
    white-space: pre-wrap;
  }
</style>
