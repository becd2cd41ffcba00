<script lang="ts">
  import Button from "../../controls/Button.svelte";
  import { Attempt, getLive } from "../live.svelte";

  const KINDS = {
    ssh: { label: "SSH", target: "Host", example: "me@dev.example.com" },
    docker: { label: "Docker", target: "Container", example: "web-1" },
    wsl: { label: "WSL", target: "Distribution", example: "Ubuntu" },
  } as const;

  const { api } = getLive();
  const attempt = new Attempt();
  let kind = $state<keyof typeof KINDS>("ssh");
  let target = $state("");
  let name = $state("");
  /** `dev` for `me@dev.example.com`; an address stays whole. */
  const suggestion = $derived(
    (target.trim().split("@").at(-1) ?? "").replace(/^(\D[^.]*)\..*/, "$1"),
  );

  async function add(event: Event): Promise<void> {
    event.preventDefault();
    const link = {
      name: name.trim() || suggestion,
      kind,
      target: target.trim(),
      command: [],
      allowFollow: false,
    };
    if (await attempt.run(() => api.addLink(link))) target = name = "";
  }
</script>

<form class="panel" onsubmit={add}>
  <div>
    <div class="fields">
      <label>
        <span class="note">Through</span>
        <select bind:value={kind}>
          {#each Object.entries(KINDS) as [value, { label }] (value)}
            <option {value}>{label}</option>
          {/each}
        </select>
      </label>
      <label class="target">
        <span class="note">{KINDS[kind].target}</span>
        <input
          bind:value={target}
          placeholder={KINDS[kind].example}
          required
          spellcheck="false"
          autocapitalize="off"
        />
      </label>
      <label class="name">
        <span class="note">Shown as</span>
        <input bind:value={name} placeholder={suggestion} maxlength="64" spellcheck="false" />
      </label>
      <Button look="solid" type="submit">Add</Button>
    </div>
    {#if attempt.problem}<p class="problem" role="alert">{attempt.problem}</p>{/if}
  </div>
</form>

<style>
  .target {
    flex: 2 1 180px;
  }
  .name {
    flex: 1 1 120px;
  }
  .problem {
    margin-top: var(--space-2);
  }
</style>
