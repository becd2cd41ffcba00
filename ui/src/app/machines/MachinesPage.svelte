<!--
  The Machines page: the links to other machines, and how to forward the inbox socket instead. That
  socket takes notifications from machines that have no link.
-->
<script lang="ts">
  import type { LinkView } from "../../api/types";
  import Command from "../../controls/Command.svelte";
  import Placeholder from "../../controls/Placeholder.svelte";
  import { onDemandResource, liveResource } from "../live.svelte";
  import Loaded from "../Loaded.svelte";
  import Page from "../Page.svelte";
  import LinkForm from "./LinkForm.svelte";
  import LinkRow from "./LinkRow.svelte";

  const links = liveResource("links", (api) => api.links());
  // The checks of the inbox socket and the inbox port. Without any, their section is hidden.
  const inboxChecks = onDemandResource(async (api) =>
    (await api.diagnostics()).filter(({ name }) => name.startsWith("inbox ")),
  );
</script>

<Page title="Machines">
  <h2 class="section-title">Linked</h2>
  <Loaded resource={links}>
    {#snippet children(all: LinkView[])}
      {#if all.length > 0}
        <ul class="panel">
          {#each all as link (link.name)}<LinkRow {link} />{/each}
        </ul>
      {:else}
        <div class="panel">
          <Placeholder
            icon="server"
            title="Only this machine"
            text="Link a server, a container or WSL, and its agents join your list."
          />
        </div>
      {/if}
    {/snippet}
  </Loaded>

  <h2 class="section-title">Add a link</h2>
  <LinkForm />

  {#if inboxChecks.value?.length}
    <h2 class="section-title">Without a link</h2>
    <div class="panel">
      <div class="stack">
        <p>
          ssh can forward the inbox to the machines that you name, for as long as you are logged in.
        </p>
        <Command text="agentnotify inbox ssh-config install --host HOST" />
        {#each inboxChecks.value as { name, verdict, detail, remedy } (name)}
          <p class={verdict === "ok" ? "note" : "problem"}>The {name}: {detail}. {remedy ?? ""}</p>
        {/each}
      </div>
    </div>
  {/if}
</Page>
